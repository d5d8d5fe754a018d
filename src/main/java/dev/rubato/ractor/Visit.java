package dev.rubato.ractor;

import dev.rubato.internal.engine.support.CarriedContext;
import dev.rubato.internal.engine.thread.Context;
import dev.rubato.internal.engine.thread.Guest;
import org.jspecify.annotations.Nullable;

/** The stay of an asker's context on the thread that has received the request from a port. */
final class Visit {
  private static final ThreadLocal<@Nullable Visit> CURRENT = new ThreadLocal<>();

  /** Spares a program without contexts the look-up. A thread needs to see only its own write. */
  private static boolean anyBegun;

  private final Object port;
  private final CarriedContext.Scope scope;

  private Visit(Object port, CarriedContext.Scope scope) {
    this.port = port;
    this.scope = scope;
  }

  /** A plain thread gets no context, since it may go on to other work and never receive again. */
  static void begin(Object port, @Nullable CarriedContext context) {
    if (context != null && !(Context.self() instanceof Guest)) {
      end();
      CarriedContext.Scope scope = CarriedContext.install(context);
      if (scope != null) {
        anyBegun = true;
        CURRENT.set(new Visit(port, scope));
      }
    }
  }

  /** Precedes a receive. One from another port is part of handling the request. */
  static void endIfFrom(Object port) {
    Visit visit = current();
    if (visit != null && visit.port == port) {
      end();
    }
  }

  /** Gives the calling thread its own context back. */
  static void end() {
    Visit visit = current();
    if (visit != null) {
      CURRENT.remove();
      visit.scope.close();
    }
  }

  private static @Nullable Visit current() {
    return anyBegun ? CURRENT.get() : null;
  }
}
