package dev.rubato.jmh.report;

/**
 * The cost of one operation. Times are in nanoseconds.
 *
 * @param wall the mean time, or for timers their lateness
 * @param error half the width of the wall time's 99.9% interval, or NaN if that is not known
 */
record Figure(double wall, double error, double cpu, double bytes) {}
