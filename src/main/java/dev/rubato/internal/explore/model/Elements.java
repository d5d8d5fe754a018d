package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.explore.run.Heap.Span;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Site.Trait;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Set;

/** The uses that a call into the JDK makes of the elements of an array, a list or a buffer. */
final class Elements {
  /** Up to this many elements are compared before and after a call, to see which it wrote. */
  private static final int MOST_COMPARED = 1_024;

  private Elements() {}

  /** Adds a use that the call is sure to make of each element. */
  static void use(Call call, Object store, Span span, Mode mode) {
    conflict(call, store, span, mode);
    if (!call.run.isSolo) {
      call.run.memory.check(call.thread, call.run.heap.of(store), span, mode, call.site);
      call.run.trace.noteUser(call.thread, store);
    }
  }

  /**
   * Adds a use of some of the elements. A race with it is named as one that may be real, and is
   * reported where the call turns out to have changed the element.
   */
  static void mayUse(Call call, Object store, Span span, Mode mode) {
    conflict(call, store, span, mode);
    if (call.run.isSolo || call.run.version() == 1) {
      return;
    }
    Site unsure = call.site.standingFor(call.site.member, Set.of(Trait.UNSURE));
    call.run.memory.check(call.thread, call.run.heap.of(store), span, Mode.READ, unsure);
    int length = span.to() - span.from();
    if (store.getClass().isArray() && length > 0 && length <= MOST_COMPARED) {
      Object before = Array.newInstance(store.getClass().getComponentType(), length);
      System.arraycopy(store, span.from(), before, 0, length);
      int choices = call.run.history.choices.size();
      call.afterwards(
          () -> {
            // After a switch in a callback, a change may be another thread's.
            boolean isOwn = mode.writes || call.run.history.choices.size() == choices;
            for (int i = 0; isOwn && i < length; i++) {
              int index = span.from() + i;
              Object was = Array.get(before, i);
              Object is = Array.get(store, index);
              if (store instanceof Object[] ? was != is : !was.equals(is)) {
                call.show();
                use(call, store, new Span(index, index + 1), Mode.WRITE);
              }
            }
          });
    }
  }

  /** Tells the strategy of a use. A list's own cell already stands for its elements. */
  static void conflict(Call call, Object store, Span span, Mode mode) {
    if (store instanceof List) {
      return;
    }
    if (mode.writes) {
      call.run.code.noteWrite(store);
    }
    if (span.isLong()) {
      call.run.memory.useEverything(call.thread);
    } else if (!call.run.isSolo) {
      Heap.Shadow shadow = call.run.heap.of(store);
      for (int i = span.from(); i < span.to(); i++) {
        call.use(shadow.element(i), mode.excused());
      }
    }
  }
}
