package dev.rubato.internal.scan;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A thread-safe set that compares by identity and keeps no member alive. */
final class WeakIdentitySet {
  private static final class Member extends WeakReference<Object> {
    private final int hash;

    Member(Object value, @Nullable ReferenceQueue<Object> queue) {
      super(value, queue);
      hash = System.identityHashCode(value);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Object value = get();
      return this == other || (value != null && other instanceof Member it && it.refersTo(value));
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  private final Set<Reference<?>> members = ConcurrentHashMap.newKeySet();
  private final ReferenceQueue<Object> dead = new ReferenceQueue<>();

  boolean contains(Object value) {
    return !members.isEmpty() && members.contains(new Member(value, null));
  }

  void add(Object value) {
    for (Reference<?> member = dead.poll(); member != null; member = dead.poll()) {
      members.remove(member);
    }
    members.add(new Member(value, dead));
  }
}
