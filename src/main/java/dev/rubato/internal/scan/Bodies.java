package dev.rubato.internal.scan;

import dev.rubato.error.IsolationException;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.copy.Captures;
import dev.rubato.internal.copy.Shareability;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks code that is about to run in another Ractor: it may capture only shareable values, and may
 * reach no mutable static state in the application's own classes. Ruby's {@code Proc#isolate}.
 */
public final class Bodies {
  /*
   * Captured values are checked on every call. The code is scanned once for each body class, and
   * again when the body captures an object of a class that it has not captured before. Refusals are
   * not remembered, since Sharing.trust can lift them.
   *
   * No lock is held during a scan, which may run class initialisers. Threads that race both scan.
   */
  private static final class Verdict {
    /** The body captures nothing and passed, so there is nothing left to check. */
    volatile boolean settled;

    volatile @Nullable Clearance clearance;
  }

  private static final class Verdicts extends ClassValue<Verdict> {
    @Override
    protected Verdict computeValue(Class<?> type) {
      return new Verdict();
    }
  }

  private static final Verdicts OF_BODIES = new Verdicts();
  private static final Verdicts IN_BOXES = new Verdicts();

  private Bodies() {}

  /**
   * Returns normally if the body is isolated.
   *
   * @param body a lambda, a method reference or an instance of a class
   * @param role what the body is, such as "the body of a Ractor"
   * @param remedy a sentence that says what to do about an unshareable capture
   * @throws IsolationException with the path to the shared state and the remedy
   */
  public static void check(Serializable body, String role, String remedy) {
    check(body, role, remedy, false);
  }

  /**
   * As {@link #check}, for the function of a box. That runs on its caller's thread, so it may not
   * use a mutable value of a {@code ThreadLocal} or its kin either.
   */
  public static void checkInBox(Serializable function, String role, String remedy) {
    check(function, role, remedy, true);
  }

  private static void check(Serializable body, String role, String remedy, boolean inBox) {
    Verdict verdict = (inBox ? IN_BOXES : OF_BODIES).get(body.getClass());
    if (verdict.settled) {
      return;
    }
    SerializedLambda lambda = Captures.serializedLambda(body);
    @Nullable Object[] captured = lambda == null ? new Object[] {body} : Captures.values(lambda);
    for (int index = 0; index < captured.length; index++) {
      if (!Shareability.isShareable(captured[index])) {
        String fault =
            lambda == null ? CaptureFaults.of(body) : CaptureFaults.of(body, lambda, index);
        throw new IsolationException(role + " " + fault + "\n" + remedy);
      }
    }
    Clearance clearance = verdict.clearance;
    if (clearance == null || !clearance.covers(captured)) {
      verdict.clearance =
          clear(ScannedClass.of(body), Census.of(captured, null).kinds(), clearance, role, inBox);
      verdict.settled = captured.length == 0;
    }
  }

  private static Clearance clear(
      ScannedClass body,
      Set<ScannedClass> captured,
      @Nullable Clearance earlier,
      String role,
      boolean inBox) {
    scan(body, captured, role, inBox);
    Set<ScannedClass> union = earlier == null ? captured : earlier.union(captured);
    try {
      if (union.size() > captured.size()) {
        scan(body, union, role, inBox);
      }
      return new Clearance(union);
    } catch (IsolationException onlyTogether) {
      // One kind calls a method that is unsafe in another, but they were never captured together.
      return new Clearance(captured);
    }
  }

  private static void scan(
      ScannedClass body, Set<ScannedClass> captured, String role, boolean inBox) {
    Set<Class<?>> homes = new LinkedHashSet<>();
    homes.add(body.home());
    for (ScannedClass kind : captured) {
      if (kind.target() != null) {
        homes.add(kind.home()); // a body that this one wraps
      }
    }
    homes.removeIf(Platform::contains);
    try {
      new Reachability(new Sources(homes), role, inBox).scan(body, captured);
    } catch (Sources.UnreadableClassException e) {
      throw new IsolationException(
          role
              + " can't be checked, because the loader of "
              + e.getMessage()
              + " does not provide its class file as a resource.\nMake the loader provide it. If the"
              + " class is safe as it is, mark it @Shareable or pass it to Sharing.trust.");
    } catch (NoClassDefFoundError e) {
      throw new IsolationException(
          role
              + " can't be checked, because a class that it reaches has a field of a missing type: "
              + e.getMessage()
              + "\nAdd that type to the class path, or mark the class @Shareable if it is safe as it is.");
    }
  }
}
