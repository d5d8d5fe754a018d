package dev.rubato.interrupts;

import dev.rubato.function.Action;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.FutureTask;

/** What ordinary Java does with whatever ends a wait. */
@SuppressWarnings("EmptyCatch") // That is what is under test.
enum Swallow {
  NOTHING {
    @Override
    void around(Action<Exception> wait) throws Exception {
      wait.run();
    }
  },
  IN_A_CLOSE {
    @Override
    void around(Action<Exception> wait) throws Exception {
      try (AutoCloseable _ = wait::run) {
        Thread.onSpinWait();
      }
    }
  },
  WRAPPED_IN_AN_ERROR {
    @Override
    void around(Action<Exception> wait) throws Exception {
      try {
        wait.run();
      } catch (Error | InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  },
  CATCH_EXCEPTION {
    @Override
    void around(Action<Exception> wait) {
      try {
        wait.run();
      } catch (Exception _) {
      }
    }
  },
  CATCH_AND_SET_THE_FLAG {
    @Override
    void around(Action<Exception> wait) {
      try {
        wait.run();
      } catch (Exception _) {
        Thread.currentThread().interrupt();
      }
    }
  },
  CATCH_THROWABLE {
    @Override
    void around(Action<Exception> wait) {
      try {
        wait.run();
      } catch (Throwable _) {
      }
    }
  },
  FUTURE_TASK {
    @Override
    void around(Action<Exception> wait) {
      new FutureTask<>(wait.asComputation()::compute).run();
    }
  },
  STAGE {
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // So its failure goes unseen.
    void around(Action<Exception> wait) {
      CompletableFuture.completedFuture(wait).thenAccept(Swallow::unchecked);
    }
  },
  REFLECTION {
    @Override
    void around(Action<Exception> wait) throws ReflectiveOperationException {
      try {
        Action.class.getMethod("run").invoke(wait);
      } catch (InvocationTargetException _) {
      }
    }
  };

  abstract void around(Action<Exception> wait) throws Exception;

  /** Whether an ordinary exception ends here, as it should. */
  boolean handlesExceptions() {
    return this != NOTHING && this != IN_A_CLOSE && this != WRAPPED_IN_AN_ERROR;
  }

  private static void unchecked(Action<Exception> wait) {
    try {
      wait.run();
    } catch (Exception e) {
      throw new CompletionException(e);
    }
  }
}
