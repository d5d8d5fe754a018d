import dev.rubato.error.IsolationException
import dev.rubato.race.Races
import dev.rubato.ractor.Ractor
import dev.rubato.ractor.RactorPool
import dev.rubato.sharing.Sharing
import java.time.Duration
import java.util.concurrent.atomic.AtomicInteger
import kotlin.concurrent.thread
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Assertions.assertSame
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.Timeout
import org.junit.jupiter.api.assertThrows

private data object Clear

private object Registry {
    var count = 0
}

private class Tally {
    var count = 0

    fun next() = ++count
}

@Timeout(60)
class IdiomsTest {
    private fun assertRefused(cause: String, start: () -> Unit) {
        val message = assertThrows<IsolationException>(start).message.orEmpty()
        assertTrue(cause in message, message)
    }

    @Test
    fun `a handler keeps its state`() {
        val basket = startBasket()
        basket.send(Add("tea"))
        assertEquals(1, basket.askAsync(::Count, Duration.ofSeconds(30)).get())
        basket.finish()
        assertEquals(listOf("tea"), basket.value())
    }

    @Test
    fun `a handler needs no state`() {
        val counter = Ractor.serve<Count> { it.reply.send(7) }
        assertEquals(7, counter.ask(::Count, Duration.ofSeconds(30)))
        counter.finish()
    }

    @Test
    fun `a body iterates over its inbox`() {
        val letters = Ractor.start<String, Int> { inbox -> inbox.sumOf { it.length } }
        letters.send("tempo")
        letters.finish()
        assertEquals(5, letters.value())
    }

    @Test
    fun `objects, classes and references cross`() {
        assertSame(Clear, Sharing.copy(Clear))
        val type = Add::class
        RactorPool.create(1).use { pool ->
            assertEquals(listOf(3, 4), pool.map(listOf("tea", "cake"), String::length))
            assertEquals(listOf("Add"), pool.map(listOf(0)) { type.simpleName })
        }
    }

    @Test
    fun `a reference to what can change is copied`() {
        val tally = Tally()
        assertEquals(1, Sharing.copy(tally::next)())
        assertEquals(0, tally.count)

        var count = 0
        fun next() = ++count
        assertFalse(Sharing.isShareable(::next))
        assertEquals(1, Sharing.copy(::next)())
        assertEquals(0, count)
    }

    @Test
    fun `variables are refused`() {
        var count = 0
        assertRefused("count") { Ractor.spawn<Unit> { count++ } }
        assertRefused("Registry.count") { Ractor.serve<Unit> { Registry.count++ } }
        val read: () -> Int = Registry::count
        assertRefused("Registry.count") { Ractor.spawn<Unit> { read() } }
    }

    @Test
    fun `a read-only list is captured once it is made shareable`() {
        val prices = listOf(1, 2)
        assertRefused("prices") { Ractor.start<Unit, Int> { prices.sum() } }
        val frozen = Sharing.makeShareable(prices)
        assertEquals(3, Ractor.start<Unit, Int> { frozen.sum() }.value())
    }

    @Test
    fun `the explorer finds a lost update`() {
        val outcomes = Races.outcomes {
            val count = AtomicInteger()
            List(2) { thread { count.set(count.get() + 1) } }.forEach(Thread::join)
            count.get()
        }
        assertEquals(setOf(1, 2), outcomes)
    }
}
