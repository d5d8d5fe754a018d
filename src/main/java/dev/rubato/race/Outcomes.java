package dev.rubato.race;

import dev.rubato.internal.explore.search.Findings;
import java.util.AbstractSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * The results that a body gave under different schedules: an unmodifiable set, in the order in
 * which they were found. Ruby has no equivalent.
 *
 * @param <T> the result
 */
public final class Outcomes<T extends @Nullable Object> extends AbstractSet<T> {
  private final Map<T, String> tokens;
  private final Findings findings;

  @SuppressWarnings("unchecked") // The keys are copies of what a body of T returned.
  Outcomes(Findings findings) {
    this.tokens = (Map<T, String>) Collections.unmodifiableMap(findings.results());
    this.findings = findings;
  }

  /**
   * Returns a token with which {@link Races#replayValue} gives this result.
   *
   * @throws NoSuchElementException if no schedule gave it
   */
  public String tokenFor(T value) {
    String token = tokens.get(value);
    if (token == null) {
      throw new NoSuchElementException("no schedule gave " + value + "; the outcomes are " + this);
    }
    return token;
  }

  /** Tells whether there can be no other result; see {@link RaceReport#exhaustive}. */
  public boolean exhaustive() {
    return findings.exhaustive();
  }

  /** Returns how many schedules were run. */
  public long schedules() {
    return findings.schedules();
  }

  /** See {@link RaceReport#uncontrolled}. It is empty unless that was allowed. */
  public List<String> uncontrolled() {
    return findings.uncontrolled();
  }

  @Override
  public boolean contains(@Nullable Object value) {
    return tokens.containsKey(value);
  }

  @Override
  public Iterator<T> iterator() {
    return tokens.keySet().iterator();
  }

  @Override
  public int size() {
    return tokens.size();
  }
}
