package dev.rubato.internal.scan;

import dev.rubato.error.IsolationException;
import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.copy.ClassSet;
import dev.rubato.internal.copy.Familiar;
import dev.rubato.internal.copy.WeakIdentitySet;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The code of one class of body, and the classes with which it has passed so far. */
final class BodyCode {
  /*
   * The code is scanned when the first body of the class is checked, and again when an object of
   * another class crosses into one. Refusals are not remembered, since Sharing.trust can lift them.
   *
   * No lock is held during a scan, which may run class initialisers. Threads that race both scan.
   */
  final ScannedClass body;
  private final boolean inBox;

  private static final WeakReference<@Nullable Reachability> NONE = new WeakReference<>(null);

  /** The last scan that passed, which the next may take and carry on. It is big, so it may go. */
  private final AtomicReference<WeakReference<@Nullable Reachability>> resumable =
      new AtomicReference<>(NONE);

  /** Null until a body has passed. */
  volatile @Nullable Clearance latest;

  /** Whether the body captures nothing and has passed, so that there is nothing left to check. */
  volatile boolean settled;

  BodyCode(ScannedClass body, boolean inBox) {
    this.body = body;
    this.inBox = inBox;
  }

  /**
   * Returns a clearance for some classes, and for all earlier ones too if they go together.
   *
   * @param needed the least that it must cover; asked for only if they do not
   */
  Clearance clear(ClassSet classes, Supplier<ClassSet> needed, String role) {
    Clearance known = latest;
    Clearance next = known == null ? null : known.widen(classes);
    if (next == null) {
      try {
        next = scan(known == null ? classes : known.crossed().union(classes), role);
      } catch (IsolationException refusal) {
        // Perhaps one class calls a method that is unsafe in another, which it never meets.
        ClassSet least = needed.get();
        if (known == null || least.containsAll(known.crossed())) {
          throw refusal;
        }
        next = scan(least, role);
      }
    }
    latest = next.lasts() ? next : null;
    return next;
  }

  private Clearance scan(ClassSet classes, String role) {
    Set<Class<?>> homes = new LinkedHashSet<>(List.of(body.home()));
    List<ScannedClass> kinds = new ArrayList<>();
    for (Class<?> type : classes.members()) {
      ScannedClass kind = ScannedClass.ofClass(type);
      kinds.add(kind);
      if (kind.target() != null && !isPrivateToLibrary(kind)) {
        homes.add(kind.home()); // a body that this one wraps
      }
    }
    homes.removeIf(Platform::contains);
    Reachability earlier = resumable.getAndSet(NONE).get();
    Reachability scan =
        earlier != null && earlier.leadsTo(homes, classes)
            ? earlier
            : new Reachability(new Sources(homes), inBox);
    scan.run(role, () -> scan.admitBody(body, kinds));
    scan.runUnsafeInitialisers();
    Clearance clearance = scan.clearance(new Familiar(classes, new WeakIdentitySet()));
    if (clearance.lasts()) {
      resumable.set(new WeakReference<>(scan));
    }
    return clearance;
  }

  private static boolean isPrivateToLibrary(ScannedClass lambda) {
    return Application.isLibrary(lambda.home())
        && Application.isSameOrganisation(
            lambda.home().getName(), lambda.type().getInterfaces()[0].getName());
  }
}
