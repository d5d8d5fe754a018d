package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The choices that an execution made. */
public final class History {
  /**
   * One choice.
   *
   * @param site what the thread was about to do; null at its start or end
   * @param isPick whether the thread was a waiter chosen by {@code notify}
   * @param isUsual whether a plain scheduler would have chosen the same
   */
  public record Choice(
      ExploredThread thread, @Nullable Site site, boolean isPick, boolean isUsual) {}

  public final List<Choice> choices = new ArrayList<>(32);

  /** The threads that were picked, other than to stand for a fluke or its absence. */
  public final List<ExploredThread> picks = new ArrayList<>(0);

  /** The thread and place of the one spurious wake-up or failure, if there was one. */
  public @Nullable Choice fluke;

  public static String difference(
      int index, ExploredThread thread, @Nullable Site before, @Nullable Site now) {
    return "at step %d, %s came to %s, where before it had come to %s"
        .formatted(index + 1, thread.name(), describe(now), describe(before));
  }

  private static String describe(@Nullable Site site) {
    return site == null ? "its start or end" : ObjectNames.operation(site) + " at " + site;
  }

  /** Returns the first step at which a repetition of this execution differs, if there is one. */
  public @Nullable String differenceFrom(History repeated) {
    int common = Math.min(choices.size(), repeated.choices.size());
    for (int i = 0; i < common; i++) {
      Choice before = choices.get(i);
      Choice now = repeated.choices.get(i);
      if (before.thread.id != now.thread.id || before.site != now.site) {
        return difference(i, now.thread, before.site, now.site);
      }
    }
    return choices.size() == repeated.choices.size()
        ? null
        : "it took %d steps, and then %d".formatted(choices.size(), repeated.choices.size());
  }

  /** Returns a hash of who did what, which is the same in every JVM. */
  int fingerprint() {
    int hash = 0;
    for (Choice choice : choices) {
      hash =
          31 * (31 * hash + choice.thread.id) + (choice.site == null ? 0 : choice.site.fingerprint);
    }
    return hash;
  }

  /** Returns the choices that a plain scheduler would not have made. */
  public List<Token.Departure> turns() {
    List<Token.Departure> turns = new ArrayList<>();
    for (int i = 0; i < choices.size(); i++) {
      if (!choices.get(i).isUsual) {
        turns.add(new Token.Departure(i, choices.get(i).thread.id));
      }
    }
    return turns;
  }
}
