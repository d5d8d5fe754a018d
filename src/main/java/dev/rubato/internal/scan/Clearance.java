package dev.rubato.internal.scan;

import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The record that a body's code passed the scan together with some kinds of captured object. Fewer
 * kinds mean less code, so it passes with any subset of them. Holds nothing strongly.
 */
final class Clearance {
  private final Map<Long, WeakReference<ScannedClass>> kinds = new HashMap<>();

  /** Big captured structures in which there are no other kinds than these. */
  private final WeakIdentitySet cleared = new WeakIdentitySet();

  Clearance(Collection<ScannedClass> passed) {
    for (ScannedClass kind : passed) {
      kinds.put(kind.id(), new WeakReference<>(kind));
    }
  }

  boolean covers(@Nullable Object[] captured) {
    for (Object value : captured) {
      if (value != null && !Census.isInert(value)) {
        ScannedClass kind = Census.onlyKind(value);
        if (kind == null || !kinds.containsKey(kind.id())) {
          return covers(Census.of(captured, cleared));
        }
      }
    }
    return true;
  }

  private boolean covers(Census census) {
    for (ScannedClass kind : census.kinds()) {
      if (!kinds.containsKey(kind.id())) {
        return false;
      }
    }
    for (Object structure : census.bulky()) {
      cleared.add(structure);
    }
    return true;
  }

  /** Some more kinds, followed by those of this clearance whose classes still exist. */
  Set<ScannedClass> union(Set<ScannedClass> more) {
    Set<ScannedClass> union = new LinkedHashSet<>(more);
    for (WeakReference<ScannedClass> reference : kinds.values()) {
      ScannedClass kind = reference.get();
      if (kind != null) {
        union.add(kind);
      }
    }
    return union;
  }
}
