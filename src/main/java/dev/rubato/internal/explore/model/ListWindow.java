package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.run.Heap.Shadow;
import dev.rubato.internal.explore.run.Heap.Span;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.NameSet;
import java.util.Iterator;
import java.util.List;
import java.util.stream.BaseStream;

/**
 * The elements that a list, a sublist or an iterator shows. Threads may set different elements at
 * once, as those of an array, so each has a cell of its own.
 *
 * @param store the outermost list, or the array behind it
 * @param span for an iterator, it starts at the next element
 * @param isExact false if the view shows that span in an order that is not followed
 */
record ListWindow(Object store, Span span, boolean isExact) {
  private static final NameSet READS_ALL =
      NameSet.of("forEach forEachRemaining toArray toString hashCode clone");

  private static final NameSet READS_NONE =
      NameSet.of(
          """
          size isEmpty has* nextIndex previousIndex iterator listIterator subList reversed stream
          spliterator
          """);

  static ListWindow over(Object[] array) {
    return new ListWindow(array, new Span(0, array.length), true);
  }

  static ListWindow of(Shadow view) {
    if (view.window instanceof ListWindow window) {
      return window;
    }
    return view.root == view
        ? new ListWindow(view.object, new Span(0, Integer.MAX_VALUE), true)
        : of(view.root).blurred();
  }

  /** Adds the uses that a call on the view makes of elements. */
  static void use(Call call, Shadow view, boolean writes) {
    ListWindow window = of(view);
    String name = call.name();
    if (READS_NONE.contains(name)) {
      return;
    }
    if (view.object instanceof List && (name.equals("get") || name.equals("set"))) {
      window.useOne(call, call.argument(0, Integer.class), writes);
    } else if (view.object instanceof Iterator && name.equals("next")) {
      window.useOne(call, 0, false);
      view.window = window.from(1);
    } else {
      window.useAll(call, READS_ALL.contains(name) && !(view.object instanceof BaseStream), writes);
      if (view.object instanceof Iterator) {
        view.window = of(view.root).blurred();
      }
    }
  }

  /**
   * A call that changes a list of its own storage races on the whole list, and so needs no more.
   */
  void useAll(Call call, boolean readsEach, boolean writes) {
    if (readsEach && isExact && !writes) {
      Elements.use(call, store, span, Mode.READ);
    } else if (!writes || store instanceof Object[]) {
      Elements.mayUse(call, store, span, writes ? Mode.WRITE : Mode.READ);
    }
  }

  /** Returns the window of the view that a call on this one has made. */
  ListWindow viewBy(Call call) {
    return switch (isExact ? call.name() : "") {
      case "iterator", "stream", "spliterator" -> this;
      case "listIterator" -> from(call.arguments.length == 0 ? 0 : call.argument(0, Integer.class));
      case "subList" ->
          new ListWindow(
              store,
              new Span(
                  span.from() + call.argument(0, Integer.class),
                  span.from() + call.argument(1, Integer.class)),
              true);
      default -> blurred();
    };
  }

  private void useOne(Call call, int index, boolean writes) {
    int at = span.from() + index;
    if (!isExact) {
      Elements.mayUse(call, store, span, writes ? Mode.WRITE : Mode.READ);
      if (store instanceof List) {
        // The view's own cells still show a race between two who use it.
        Shadow view = call.run.heap.of(call.receiver());
        Mode mode = writes ? Mode.WRITE : Mode.READ;
        call.run.memory.check(call.thread, view.element(index), mode, call.site, store);
      }
    } else if (index >= 0 && at >= 0 && (at < span.to() || store instanceof List)) {
      Elements.use(call, store, new Span(at, at + 1), writes ? Mode.WRITE : Mode.READ);
    }
  }

  private ListWindow from(int index) {
    return isExact ? new ListWindow(store, new Span(span.from() + index, span.to()), true) : this;
  }

  private ListWindow blurred() {
    return new ListWindow(store, span, false);
  }
}
