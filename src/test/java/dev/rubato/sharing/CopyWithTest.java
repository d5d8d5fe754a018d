package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rubato.error.IsolationException;
import dev.rubato.testing.Waits;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Each test has types of its own, since a function is registered for good. */
class CopyWithTest {
  @Test
  void itCoversSubtypesAndKeepsAliases() {
    interface Account {
      Account duplicate();
    }
    final class Savings implements Account {
      final Object lock = new ReentrantLock();

      @Override
      public Account duplicate() {
        return new Savings();
      }
    }
    var savings = new Savings();
    assertThatThrownBy(() -> Sharing.copy(savings)).hasMessageContaining("Sharing.copyWith");

    Sharing.copyWith(Account.class, Account::duplicate);
    List<Savings> copy = Sharing.copy(List.of(savings, savings));

    assertThat(copy.getFirst()).isSameAs(copy.getLast());
    assertThat(copy.getFirst().lock).isNotSameAs(savings.lock);
  }

  @Test
  void itTakesOverFromCompiledCode() {
    final class Draft {
      int version;
    }
    record Folder(Draft draft) {}
    for (int i = 0; i < 2100; i++) {
      Sharing.copy(new Folder(new Draft()));
    }

    Sharing.copyWith(
        Draft.class,
        draft -> {
          var next = new Draft();
          next.version = draft.version + 1;
          return next;
        });

    assertThat(Sharing.copy(new Folder(new Draft())).draft.version).isOne();
  }

  @Test
  void aFunctionThatMakesNoCopyIsNamedInTheRefusal() {
    class Coin {
      int cents;
    }
    final class Euro extends Coin {}
    List<Coin> purse = List.of(new Euro());

    Sharing.copyWith(Coin.class, _ -> null);
    assertThatThrownBy(() -> Sharing.copy(purse))
        .hasMessageContainingAll("value[0] is a", "copyWith(Coin.class", "returned null");
    Sharing.copyWith(Coin.class, _ -> new Coin());
    assertThatThrownBy(() -> Sharing.copy(purse))
        .hasMessageContaining("Let it return a " + Euro.class.getName());
    Sharing.copyWith(Coin.class, coin -> purse.get(coin.cents + 1));
    assertThatThrownBy(() -> Sharing.copy(purse))
        .isInstanceOf(IsolationException.class)
        .hasCauseInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void aTypeThatCoversThePlainCollectionsIsRejected() {
    for (Class<?> type : List.of(Object.class, Map.class, int[].class, Owned.class)) {
      assertThatThrownBy(() -> Sharing.copyWith(type, it -> null))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  public static final class Note {
    public int length;
  }

  /** Loaded apart from the class that it copies. */
  public static final class NoteCopier implements UnaryOperator<Note> {
    @Override
    public Note apply(Note note) {
      return new Note();
    }
  }

  @SuppressWarnings("unchecked") // It is a NoteCopier.
  private static WeakReference<ClassLoader> registerFromAPlugin() throws Exception {
    byte[] code;
    try (var in = NoteCopier.class.getResourceAsStream("CopyWithTest$NoteCopier.class")) {
      code = in.readAllBytes();
    }
    var plugin =
        new ClassLoader(Note.class.getClassLoader()) {
          final Class<?> copier = defineClass(null, code, 0, code.length);
        };
    Sharing.copyWith(
        Note.class, (UnaryOperator<Note>) plugin.copier.getConstructor().newInstance());
    System.gc();
    var note = new Note();
    note.length = 3;
    assertThat(Sharing.copy(note).length).isZero();

    return new WeakReference<>(plugin);
  }

  @Test
  void itKeepsNoClassLoaderAlive() throws Exception {
    WeakReference<ClassLoader> plugin = registerFromAPlugin();
    Waits.until(
        () -> {
          System.gc();
          return plugin.refersTo(null);
        });
  }
}
