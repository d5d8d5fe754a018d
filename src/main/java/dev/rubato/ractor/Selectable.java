package dev.rubato.ractor;

import dev.rubato.function.Shareable;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Ractor#select} can wait for: a message on a {@link Port}, or the end of a {@link
 * Ractor}. The arguments of Ruby's {@code Ractor.select}.
 *
 * @param <T> the port's messages, or the Ractor's result
 */
@Shareable
public sealed interface Selectable<T extends @Nullable Object> permits Port, Ractor {}
