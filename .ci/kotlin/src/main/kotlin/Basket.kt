import dev.rubato.ractor.Port
import dev.rubato.ractor.Ractor

sealed interface Command
data class Add(val item: String) : Command
data class Count(val reply: Port<Int>) : Command

fun startBasket(): Ractor<Command, MutableList<String>> =
    Ractor.serve(mutableListOf()) { items, command ->
        when (command) {
            is Add -> items += command.item
            is Count -> command.reply.send(items.size)
        }
    }
