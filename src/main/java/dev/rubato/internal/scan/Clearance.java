package dev.rubato.internal.scan;

import dev.rubato.internal.copy.WeakIdentitySet;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The record that a body's code passed the scan together with some kinds of captured object. Fewer
 * kinds mean less code, so it passes with any subset of them. Holds nothing strongly.
 */
final class Clearance {
  private final WeakIdentitySet kinds = new WeakIdentitySet();

  /** Big captured structures in which there are no other kinds than these. */
  private final WeakIdentitySet cleared = new WeakIdentitySet();

  Clearance(Collection<ScannedClass> passed) {
    passed.forEach(kinds::add);
  }

  boolean covers(@Nullable Object[] captured) {
    for (Object value : captured) {
      if (value != null && !Census.isInert(value)) {
        ScannedClass kind = Census.onlyKind(value);
        if (kind == null || !kinds.contains(kind)) {
          return covers(Census.of(captured, cleared));
        }
      }
    }
    return true;
  }

  private boolean covers(Census census) {
    for (ScannedClass kind : census.kinds()) {
      if (!kinds.contains(kind)) {
        return false;
      }
    }
    census.bulky().forEach(cleared::add);
    return true;
  }

  /** Some more kinds, followed by those of this clearance whose classes still exist. */
  Set<ScannedClass> union(Set<ScannedClass> more) {
    Set<ScannedClass> union = new LinkedHashSet<>(more);
    kinds.members().forEach(kind -> union.add((ScannedClass) kind));
    return union;
  }
}
