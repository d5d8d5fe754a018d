package dev.rubato.internal.explore.model;

import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Mode;
import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.Weaver;
import dev.rubato.internal.weave.WeavingLoader;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An inherited {@code clone} on an instance of a woven class: one step that reads every field. */
final class CloneModel implements Model {
  private final List<Site> reads = new ArrayList<>();
  private final Model general;

  CloneModel(Site site, Class<?> type, Weaver weaver, Model general) {
    this.general = general;
    for (Class<?> level = type; WeavingLoader.defines(level); level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        Site read = weaver.access(site, field, false);
        if (read != null && !Modifier.isStatic(field.getModifiers())) {
          reads.add(read);
        }
      }
    }
  }

  @Override
  public @Nullable Object apply(Call call) throws Throwable {
    Object original = call.receiver();
    if (!reads.isEmpty() && !ThreadSafety.of(original).isShared()) {
      call.step(null);
    }
    Object result = general.apply(call);
    for (Site read : reads) {
      Cell cell = call.run.heap.of(original).field(read.member);
      // Nothing says that the JVM reads a volatile field as one here, so it orders nothing.
      Mode mode = read.is(Site.Trait.VOLATILE) ? Mode.PEEK : Mode.of(read, call.run.settings);
      call.run.memory.use(call.thread, cell, mode, read, original);
    }
    return result;
  }
}
