package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the threads did, in words. Only the execution that is reported keeps one. Values are read by
 * reflection, a written one when its step is over, so the woven code is the same with and without.
 */
public final class StepLog {
  private static final int MAX_EVENTS = 20_000;
  private static final Object SEVERAL = new Object();

  /** One line of the trace. */
  public static final class Event {
    public final ExploredThread thread;
    public final @Nullable Site site;
    public String text;

    /** The event is of no interest unless another thread uses this object too. */
    public @Nullable Object scratch;

    private Event(ExploredThread thread, @Nullable Site site, String text) {
      this.thread = thread;
      this.site = site;
      this.text = text;
    }
  }

  public final List<Event> events = new ArrayList<>(0);

  private final IdentityHashMap<Object, Object> users = new IdentityHashMap<>(0);
  private final Execution run;
  private final boolean isKept;
  private @Nullable Runnable pendingWrite;
  private final List<Runnable> pendingStarts = new ArrayList<>(0);

  StepLog(Execution run, boolean isKept) {
    this.run = run;
    this.isKept = isKept;
  }

  /** Setting up is left out: the trace begins with the second thread. */
  public boolean isOn(ExploredThread thread) {
    return isKept
        && run.threads.size() > 1
        && thread.initializerDepth == 0
        && !run.isOver
        && !isFull();
  }

  public boolean isFull() {
    return events.size() >= MAX_EVENTS;
  }

  int nextEvent() {
    return events.size();
  }

  public Event add(ExploredThread thread, @Nullable Site site, String text) {
    flushWrite();
    Event event = new Event(thread, site, text);
    events.add(event);
    return event;
  }

  public void suggestName(@Nullable Object object, Site site) {
    if (isKept && object != null) {
      run.names.suggest(object, site);
    }
  }

  void started(ExploredThread parent, ExploredThread child) {
    if (!isOn(parent)) {
      return;
    }
    OpenCall call = parent.call;
    if (call != null) {
      call.started = child;
      call.show();
    }
    Event event = add(parent, parent.callSite(), "");
    pendingStarts.add(() -> event.text = (child.isFiber ? "create " : "start ") + child.name());
  }

  public void field(ExploredThread thread, Site site, @Nullable Object target) {
    if (isOn(thread)) {
      access(thread, site, run.names.location(site, target), () -> valueOf(site, target));
    }
  }

  public void element(ExploredThread thread, Site site, Object array, int index) {
    if (isOn(thread) && index >= 0 && index < Array.getLength(array)) {
      String name = run.names.of(array) + "[" + index + "]";
      access(thread, site, name.replace("[][" + index, "[" + index), () -> Array.get(array, index));
      // A value that is read from a thread's own array still matters if it is one that nobody
      // wrote.
      boolean isFilled =
          users.containsKey(array) || (array instanceof Object[] objects && objects[index] != null);
      noteUse(events.getLast(), array, site.is(Site.Trait.WRITE) || isFilled);
    }
  }

  public void monitor(ExploredThread thread, Site site, String verb, Object monitor) {
    if (isOn(thread)) {
      add(thread, site, verb + " " + run.names.of(monitor));
    }
  }

  /** Notes that an event uses an array or collection, which may be one thread's own. */
  public void noteUse(Event event, Object object, boolean mattersOnlyIfShared) {
    event.scratch = mattersOnlyIfShared ? object : null;
    noteUser(event.thread, object);
  }

  public void noteUser(ExploredThread thread, Object object) {
    if (isOn(thread)) {
      users.merge(object, thread, (one, other) -> one == other ? one : SEVERAL);
    }
  }

  /** Tells whether no other thread has done anything since an event. */
  public boolean isLastStretch(Event event) {
    int i = events.size() - 1;
    while (events.get(i) != event && events.get(i).thread == event.thread) {
      i--;
    }
    return events.get(i) == event;
  }

  public boolean matters(Event event) {
    Detector.Race race = run.memory.race;
    return event.scratch == null
        || users.get(event.scratch) == SEVERAL
        || (race != null && (is(event, race.earlier()) || is(event, race.later())));
  }

  private boolean is(Event event, Detector.Access access) {
    return access.event() < events.size() && events.get(access.event()) == event;
  }

  /** Completes what could not be known when it was recorded. */
  void flush() {
    flushWrite();
    while (!pendingStarts.isEmpty()) {
      pendingStarts.removeLast().run();
    }
  }

  private void flushWrite() {
    if (pendingWrite != null) {
      pendingWrite.run();
      pendingWrite = null;
    }
  }

  private void access(
      ExploredThread thread, Site site, String name, Supplier<@Nullable Object> value) {
    if (site.is(Site.Trait.WRITE)) {
      Event event = add(thread, site, "");
      pendingWrite = () -> event.text = "write " + name + " = " + run.names.of(value.get());
    } else {
      add(thread, site, "read " + name + " -> " + run.names.of(value.get()));
    }
  }

  @Nullable Object valueOf(Site site, @Nullable Object target) {
    try {
      Class<?> owner = Class.forName(site.member.owner(), false, run.code.loader());
      Field field = owner.getDeclaredField(site.member.name());
      return field.trySetAccessible() ? field.get(target) : '?';
    } catch (ReflectiveOperationException | LinkageError unreadable) {
      return '?';
    }
  }
}
