package dev.rubato.function;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Your promise that a type, or what a field holds, is safe to use from several Ractors at once.
 * Rubato passes it by reference and does not look inside. Ruby has this only for C extensions.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.FIELD})
public @interface Shareable {}
