import dev.rubato.race.RaceTest
import java.time.Duration
import kotlin.concurrent.thread
import org.junit.jupiter.api.Assertions.assertEquals

class BasketTest {
    @RaceTest
    fun `both items count`() {
        val basket = startBasket()
        val other = thread { basket.send(Add("tea")) }
        basket.send(Add("cake"))
        other.join()
        assertEquals(2, basket.ask(::Count, Duration.ofSeconds(30)))
        basket.finish()
    }
}
