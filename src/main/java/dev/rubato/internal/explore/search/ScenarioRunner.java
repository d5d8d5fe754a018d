package dev.rubato.internal.explore.search;

import dev.rubato.internal.explore.linear.CallHistory;
import dev.rubato.internal.explore.linear.Scenario;
import dev.rubato.internal.explore.linear.ScenarioSubject;
import dev.rubato.internal.explore.linear.SequentialOrders;
import dev.rubato.internal.explore.load.ThreadSafety;
import dev.rubato.internal.explore.run.Detector;
import dev.rubato.internal.explore.run.Execution;
import dev.rubato.internal.explore.run.Failure;
import dev.rubato.internal.explore.run.Settings;
import dev.rubato.internal.explore.run.Strategy;
import dev.rubato.internal.weave.Site;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Runs a scenario, and gives each execution the verdict that its results deserve.
 *
 * <p>Lock-free code races on fields and array elements by design. Threads switch at each of those
 * accesses, so a race that does harm shows in the results, and the others are only listed. A call
 * on an unsafe object of the JDK's is one step that hides its harm, so a race on one still fails.
 */
final class ScenarioRunner extends Runner {
  /** Where there were races that are left to the results. */
  final Set<String> racing = new TreeSet<>();

  private final ScenarioSubject subject;
  private final Settings sequential;

  /** The same, as the race detector knows them. It stops at the first race that is not excused. */
  private final Set<String> excused;

  private Scenario scenario = new Scenario(List.of(List.of(), List.of()));
  private SequentialOrders orders;

  ScenarioRunner(ScenarioSubject subject, Settings settings) {
    super(subject);
    this.subject = subject;
    this.sequential = settings.with(changed -> changed.detectsRaces = false);
    this.excused = new HashSet<>(settings.benignFields);
    this.orders = newOrders();
  }

  /** Sets the scenario for the executions that follow. */
  void turnTo(Scenario next) {
    scenario = next;
    orders = newOrders();
  }

  private SequentialOrders newOrders() {
    return new SequentialOrders(
        subject, seed -> super.run(sequential, Strategy.USUAL, seed, false));
  }

  @Override
  Execution run(Settings settings, Strategy strategy, long seed, boolean traced) {
    CallHistory history = subject.prepare(scenario);
    Execution run =
        super.run(settings.with(changed -> changed.benignFields = excused), strategy, seed, traced);
    Detector.Race race = run.memory.race;
    run.memory.race = null;
    if (!run.outside.wasAbandoned) {
      run.overrule(orders.judge(history, run.failure()));
    }
    if (race != null && !excuses(race)) {
      run.memory.race = race;
    }
    Failure failure = traced ? run.explainedFailure() : null;
    if (failure != null) {
      run.overrule(orders.explain(failure, history));
      run.memory.race = null;
    }
    return run;
  }

  private boolean excuses(Detector.Race race) {
    Site site = race.later().site();
    Site.Member member = site.member;
    Object target = race.target();
    boolean isCall = member.descriptor().startsWith("(");
    if (isCall
        && target != null
        && (ThreadSafety.of(target).isRacy() || target instanceof Iterator)) {
      return false;
    }
    excused.add(member.owner() + "." + member.name());
    boolean isField = !isCall && !member.descriptor().isEmpty();
    racing.add(isField ? member.simpleOwner() + "." + member.name() : "what " + site + " uses");
    return true;
  }
}
