package dev.rubato.internal.explore.load;

import dev.rubato.internal.weave.Probe;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Weaver;
import dev.rubato.internal.weave.WeavingLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The woven copy of the code under test, and what its executions have shown about it. */
public final class WovenCode {
  private static final int MAX_ESCAPES = 10;

  public final Weaver weaver;

  /** The body has asked for the system properties, where anybody may have left any object. */
  public boolean readsProperties;

  /** A thread has waited in vain for a real lock, so its holder is probably explored too. */
  public boolean holdsRealLocks;

  /** Each execution from now on gets new classes, as in a new JVM. */
  public boolean startsCold;

  /** The nanoseconds spent waiting for outside threads that did not show themselves. */
  public long waitedInVain;

  /** Any thread may add to this. */
  private final Set<String> escapes = new CopyOnWriteArraySet<>();

  /** What the model could not see in full, so that the search is not exhaustive. */
  private final Set<String> gaps = new CopyOnWriteArraySet<>();

  /** The reason for each excused race, by its place in memory. */
  private final Map<String, String> excuses = new ConcurrentSkipListMap<>();

  /** The fields whose offsets {@code Unsafe} has given out, by their class's name and offset. */
  public final Map<Map.Entry<String, Long>, Site.Member> offsets = new HashMap<>();

  /** What it has said of arrays, by their class's name followed by its method's. */
  public final Map<String, Long> layouts = new HashMap<>();

  private final Subject subject;
  private LastingState lasting = new LastingState();
  private @Nullable WeavingLoader loader;
  private @Nullable Supplier<Subject.Body> bodies;
  private Subject.@Nullable Body body;

  public WovenCode(Subject subject, Weaver weaver) {
    this.subject = subject;
    this.weaver = weaver;
  }

  /** Returns the body with fresh state, which takes a new loader if lasting state has changed. */
  public Callable<? extends @Nullable Object> freshBody(Probe probe) {
    if (bodies == null || startsCold || lasting.hasChanged()) {
      loader = new WeavingLoader(weaver, probe);
      lasting = new LastingState();
      bodies = subject.load(loader);
    }
    body = bodies.get();
    loader().resetStatics();
    return body.code();
  }

  /** Returns the loader of the latest body. */
  public WeavingLoader loader() {
    return Objects.requireNonNull(loader);
  }

  public LastingState lasting() {
    return lasting;
  }

  /** Tells whether a thread outside the test may hold an object. */
  public boolean mayShare(Object object) {
    return readsProperties || (body != null && body.transplant().mayShare(object));
  }

  public List<String> escapes() {
    return List.copyOf(escapes);
  }

  public boolean hasEscapes() {
    return !escapes.isEmpty();
  }

  /** Any thread may call this. */
  public void noteEscape(String what) {
    if (escapes.size() < MAX_ESCAPES) {
      escapes.add(what);
    }
  }

  public boolean hasGaps() {
    return !gaps.isEmpty();
  }

  public void noteGap(String what) {
    if (gaps.size() < MAX_ESCAPES) {
      gaps.add(what);
    }
  }

  public void noteExcuse(String place, String reason) {
    excuses.putIfAbsent(place, reason);
  }

  /** Returns the paragraphs of a report that name the gaps and the excused races. */
  public List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    if (!excuses.isEmpty()) {
      StringBuilder text =
          new StringBuilder("Races inside libraries that look deliberate, and are excused:");
      excuses.forEach((place, reason) -> text.append("\n  %s: %s".formatted(place, reason)));
      remarks.add(text.toString());
    }
    if (hasGaps()) {
      remarks.add("Beyond the explorer's model:\n  " + String.join("\n  ", gaps));
    }
    return remarks;
  }

  /** Tells whether an instruction is in a dependency, and not in the jar of the test itself. */
  public boolean isInLibrary(Site site) {
    return site.is(Site.Trait.LIBRARY)
        && !Objects.equals(
            weaver.evidence.jarOf(site.location.getClassName()),
            weaver.evidence.jarOf(subject.origin().getName()));
  }

  /** Notes a write, in case it is to an object that outlives the execution. */
  public void noteWrite(Object target) {
    lasting.noteWrite(target);
    if (body != null && body.transplant().shares(target)) {
      noteGap(
          "the body changes a captured "
              + target.getClass().getName()
              + ", which is not copied for each schedule");
    }
  }
}
