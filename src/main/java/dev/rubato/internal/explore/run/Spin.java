package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a busy wait. If a whole turn of a loop that keeps no state changed nothing, and what
 * it read is unchanged, then the next turn would be the same. The thread can then wait for a write
 * instead, which loses no outcome and keeps the number of schedules finite.
 */
public final class Spin {
  private static final int MAX_WATCHED = 256;

  private final List<Cell> watched = new ArrayList<>();

  /** The loop whose present turn has had no effect so far. */
  private @Nullable Site loop;

  /** The number of that turn, which tells a loop from the same one in a recursive call. */
  private int turn;

  /** The sum of the watched cells' versions when they were read. Versions only grow. */
  private long versions;

  private int locksTaken;
  private boolean hasLookedAgain;

  void read(Cell cell) {
    if (loop != null) {
      watched.add(cell);
      versions += cell.version;
      if (watched.size() > MAX_WATCHED) {
        hadEffect();
      }
    }
  }

  public void hadEffect() {
    loop = null;
    hasLookedAgain = false;
  }

  /** Ends the wait as if something had changed, unless that has been tried to no effect. */
  boolean lookAgain() {
    if (hasLookedAgain) {
      return false;
    }
    hasLookedAgain = true;
    versions--;
    return true;
  }

  public void locked() {
    locksTaken++;
  }

  /** Letting go of a lock from before this turn is how such a loop lets others in. */
  public void unlocked() {
    if (--locksTaken < 0) {
      hadEffect();
    }
  }

  boolean watches(Cell cell) {
    return watched.contains(cell);
  }

  /** Tells whether another turn of this loop would only repeat the one that has just ended. */
  boolean isFutile(int ended, Site site) {
    return loop == site && turn == ended && locksTaken == 0 && !hasChanged();
  }

  boolean hasChanged() {
    long present = 0;
    for (int i = 0; i < watched.size(); i++) {
      present += watched.get(i).version;
    }
    return present != versions;
  }

  /** Numbers a turn, which watches from the start the cell of all writes to unknown places. */
  int beginTurn(Site site, Cell anywhere) {
    loop = site;
    watched.clear();
    versions = 0;
    locksTaken = 0;
    read(anywhere);
    return ++turn;
  }
}
