package dev.rubato.race;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a JUnit test that runs under many thread schedules, as by {@link Races#check}. It takes the
 * place of {@code @Test}. Ruby has no equivalent.
 *
 * <p>Each schedule starts with fresh static fields, a new test instance and empty {@code TempDir}s.
 * So the set-up and clean-up methods run in every one, and so do most extensions. The clean-up also
 * runs after a schedule that fails. Jupiter 5.10 or later is needed.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Test
@ExtendWith(RaceTestExtension.class)
public @interface RaceTest {
  /** A token from a failure's message, to run that schedule alone. */
  String replay() default "";

  /** See {@link Explorer#maxSchedules}. Zero keeps the default. */
  long maxSchedules() default 0;

  /** See {@link Explorer#maxSteps}. Zero keeps the default. */
  long maxSteps() default 0;

  /** See {@link Explorer#seed}. Zero keeps the default. */
  long seed() default 0;

  /** See {@link Explorer#maxStall}. A negative value keeps the default. */
  long maxStallMillis() default -1;

  /** See {@link Explorer#ignoreDataRaces}. */
  boolean ignoreDataRaces() default false;

  /** See {@link Explorer#allowUncontrolled}. */
  boolean allowUncontrolled() default false;
}
