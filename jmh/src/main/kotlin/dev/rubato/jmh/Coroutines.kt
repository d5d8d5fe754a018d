package dev.rubato.jmh

import kotlin.coroutines.CoroutineContext
import kotlin.coroutines.EmptyCoroutineContext
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.channels.Channel.Factory.UNLIMITED
import kotlinx.coroutines.channels.SendChannel
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking

/** The peers' programs on kotlinx.coroutines. An actor is a coroutine that reads a channel. */
enum class Coroutines(private val context: CoroutineContext) {
  DEFAULT(Dispatchers.Default),

  /** The event loop of `runBlocking`, on the caller's thread. */
  ONE_THREAD(EmptyCoroutineContext);

  private class Ping(val number: Int, val replyTo: SendChannel<Count>)

  private class Count(val number: Int)

  /** Returns the number of round trips made. */
  fun pingPong(trips: Int): Int =
    runBlocking(context) {
      val pings = Channel<Ping>(UNLIMITED)
      val pongs = Channel<Count>(UNLIMITED)
      launch { for (ping in pings) ping.replyTo.send(Count(ping.number)) }
      var number = 0
      while (number < trips) {
        pings.send(Ping(number, pongs))
        number = pongs.receive().number + 1
      }
      pings.close()
      number
    }

  /** Returns the number of hops made. */
  fun ring(members: Int, laps: Int): Int =
    runBlocking(context) {
      val inboxes = List(members) { Channel<Count>(UNLIMITED) }
      for ((inbox, next) in inboxes.zipWithNext()) {
        launch {
          for (token in inbox) next.send(Count(token.number + 1))
          next.close()
        }
      }
      val first = inboxes.first()
      val own = inboxes.last()
      var hops = 0
      repeat(laps) {
        first.send(Count(hops + 1))
        hops = own.receive().number
      }
      first.close()
      hops
    }

  /** Returns the sum of the numbers that the children sent back. */
  fun spawn(children: Int): Long =
    runBlocking(context) {
      val replies = Channel<Count>(UNLIMITED)
      val inboxes =
        List(children) {
          val inbox = Channel<Count>(UNLIMITED)
          launch { replies.send(inbox.receive()) }
          inbox
        }
      inboxes.forEachIndexed { number, inbox -> inbox.send(Count(number)) }
      var sum = 0L
      repeat(children) { sum += replies.receive().number }
      sum
    }

  /** Returns the total of so many increments, which one coroutine sends to another. */
  fun count(increments: Int): Long =
    runBlocking(context) {
      val inbox = Channel<Count>(UNLIMITED)
      launch { repeat(increments) { inbox.send(Count(1)) } }
      var sum = 0L
      repeat(increments) { sum += inbox.receive().number }
      sum
    }

  /** Passes one item through a bounded channel, so many times. */
  fun pump(item: String, times: Int, capacity: Int): Unit =
    runBlocking(context) {
      val channel = Channel<String>(capacity)
      launch { repeat(times) { channel.send(item) } }
      repeat(times) { channel.receive() }
    }
}
