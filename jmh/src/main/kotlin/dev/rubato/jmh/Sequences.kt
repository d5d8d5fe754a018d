@file:JvmName("Sequences")

package dev.rubato.jmh

/** Adds up the numbers below a limit, as a sequence yields them. */
fun sumBelow(limit: Int): Long =
  sequence { for (number in 0 until limit) yield(number) }.sumOf { it.toLong() }
