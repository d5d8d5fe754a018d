package dev.rubato.race;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says that unordered accesses to this field do no harm, as with a cached hash code. They are not
 * reported as data races, but threads still switch at them, so any harm they do is still found.
 * Ruby has no equivalent.
 *
 * @see Explorer#allowRace
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.FIELD)
public @interface BenignRace {}
