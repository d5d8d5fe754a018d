package dev.rubato.jcstress;

import dev.rubato.RubyThread;
import dev.rubato.sync.Mutex;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.LL_Result;

/**
 * The state of the cases in which each actor adds one to a counter. jcstress finds no inherited
 * actor or arbiter, so each case still declares its own.
 */
@State
public class Tally {
  final Race race = new Race();
  final Mutex mutex = new Mutex();
  int counter;

  void addWithPass() {
    int read = counter;
    RubyThread.pass();
    counter = read + 1;
  }

  void report(LL_Result r) {
    r.r1 = race.threads;
    r.r2 = counter;
  }
}
