/**
 * Finds, explains and replays races in ordinary Java. Start with {@link dev.rubato.race.RaceTest}
 * or {@link dev.rubato.race.Races}.
 */
@NullMarked
package dev.rubato.race;

import org.jspecify.annotations.NullMarked;
