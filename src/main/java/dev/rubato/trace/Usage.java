package dev.rubato.trace;

import java.time.Duration;

/**
 * How one thread has spent its time in a recording, or the sum over the threads of a lock. The
 * timers and the waiting-threads counter of Ruby's gvltools gem.
 *
 * @param running the time spent holding the lock, or simply running where there is none
 * @param waiting the time spent ready to run, but waiting for the lock or for a processor
 * @param blocked the time spent waiting for anything else: a socket, a sleep, a queue, a mutex
 * @param outside the time spent running inside {@code GlobalLock.without}
 * @param longestWait the longest single stretch of waiting that has ended
 * @param switches how many times waiting turned into running
 * @param waiters how many of the threads are waiting now, or were when the recording was closed
 */
public record Usage(
    Duration running,
    Duration waiting,
    Duration blocked,
    Duration outside,
    Duration longestWait,
    long switches,
    int waiters) {}
