package dev.rubato.internal.explore.search;

import dev.rubato.internal.explore.run.Failure;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a search or a replay found.
 *
 * @param token of the failing or replayed schedule, if there is one
 * @param trace the table of that schedule's steps, or empty
 * @param sampled how many of the schedules were random ones
 * @param caveat why a search that ran out of orders to try is still not exhaustive, or empty
 * @param remarks paragraphs on what was excused, or was beyond the model
 * @param results each distinct result with a token for it, if they were asked for
 */
public record Findings(
    @Nullable Failure failure,
    @Nullable String token,
    String trace,
    long schedules,
    long sampled,
    boolean exhaustive,
    String caveat,
    List<String> uncontrolled,
    List<String> remarks,
    Map<@Nullable Object, String> results) {
  Findings withToken(String other) {
    return new Findings(
        failure,
        other,
        trace,
        schedules,
        sampled,
        exhaustive,
        caveat,
        uncontrolled,
        remarks,
        results);
  }
}
