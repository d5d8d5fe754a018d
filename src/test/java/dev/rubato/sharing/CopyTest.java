package dev.rubato.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.rubato.GlobalLock;
import dev.rubato.error.IsolationException;
import dev.rubato.fiber.Fiber;
import dev.rubato.function.Shareable;
import dev.rubato.sync.ConditionVariable;
import dev.rubato.sync.Monitor;
import dev.rubato.sync.Mutex;
import dev.rubato.sync.SizedQueue;
import dev.rubato.sync.ThreadQueue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The copy of the user's own classes, and of graphs. */
class CopyTest {
  /** More copies than it takes for a class to get compiled code. */
  private static final int MANY = 5000;

  static class Base {
    private final List<String> tags = new ArrayList<>();
    private final long serial;

    Base(long serial) {
      this.serial = serial;
    }
  }

  static final class Derived extends Base {
    static final AtomicInteger CONSTRUCTED = new AtomicInteger();
    boolean flag = true;
    byte small = 1;
    char letter = 'x';
    short medium = 2;
    float ratio = 0.25f;
    double weight = 3.5;
    transient int[] scratch = {4};

    Derived(long serial) {
      super(serial);
      CONSTRUCTED.incrementAndGet();
    }
  }

  static final class Link {
    int value;
    Link next;
  }

  static final class Service {
    @Shareable Map<String, String> cache = new ConcurrentHashMap<>();
  }

  record Holder(Object held) {}

  @Test
  void copiesFinalInheritedAndTransientFieldsWithoutRunningAConstructor() {
    var original = new Derived(9);
    ((Base) original).tags.add("a");
    int constructed = Derived.CONSTRUCTED.get();
    Derived copy = original;
    for (int i = 0; i < MANY; i++) {
      copy = Sharing.copy(copy);
    }

    assertThat(copy).usingRecursiveComparison().isEqualTo(original);
    assertThat(((Base) copy).serial).isEqualTo(9);
    assertThat(((Base) copy).tags).isNotSameAs(((Base) original).tags);
    assertThat(copy.scratch).isNotSameAs(original.scratch);
    assertThat(Derived.CONSTRUCTED).hasValue(constructed);
  }

  static final class Label {
    private final String text;
    private int prints;

    private Label(String text) {
      this.text = text;
    }
  }

  static final class Sheet {
    private final long number;
    private final Label label;

    private Sheet(Label label, long number) {
      this.number = number;
      this.label = label;
    }
  }

  @Test
  void copiesPrivateFinalFieldsThroughAPrivateConstructor() {
    var sheet = new Sheet(new Label("fragile"), 7);
    sheet.label.prints = 2;
    for (int i = 0; i < MANY; i++) {
      Sheet copy = Sharing.copy(sheet);
      assertThat(copy.label).isNotSameAs(sheet.label);
      assertThat(copy.number + copy.label.text + copy.label.prints).isEqualTo("7fragile2");
    }
  }

  @Test
  void copiesRecordsWithEveryKindOfComponent() {
    record Wide(
        boolean z, byte b, char c, short s, int i, long j, float f, double d, List<Long> l) {}
    var original =
        new Wide(
            true, (byte) 1, 'c', (short) 2, 3, 4, Float.NaN, -0.0, new ArrayList<>(List.of(5L)));
    for (int i = 0; i < MANY; i++) {
      Wide copy = Sharing.copy(original);
      assertThat(copy).isEqualTo(original);
      assertThat(copy.l).isNotSameAs(original.l);
    }
  }

  @Test
  void aSingletonListAnArrayListViewAndARecordHoldADifferentObject() {
    var text = new StringBuilder("a");

    assertThat(Sharing.copy(Collections.singletonList(text)).getFirst())
        .isNotSameAs(text)
        .hasToString("a");
    assertThat(Sharing.copy(Arrays.asList(text, text)).getFirst())
        .isNotSameAs(text)
        .hasToString("a");
    assertThat(Sharing.copy(new Holder(text)).held).isNotSameAs(text).hasToString("a");
  }

  @Test
  void keepsAnObjectHeldTwiceAndAMessageThatHoldsItself() {
    int[] twice = {1};
    Object[] message = {twice, twice, null};
    message[2] = message;

    Object[] copy = Sharing.copy(message);

    assertThat(copy[0]).isSameAs(copy[1]).isNotSameAs(twice);
    assertThat(copy[2] == copy).isTrue();
  }

  static final class Folder {
    final Folder parent;
    final List<Folder> children;

    Folder(Folder parent, List<Folder> children) {
      this.parent = parent;
      this.children = children;
    }
  }

  @Test
  void anAllFinalClassIsCopiedOnACycleAndStillSharedOffIt() {
    var frozen = new Folder(new Folder(null, List.of()), List.of());
    var root = new Folder(frozen, new ArrayList<>());
    root.children.add(new Folder(root, List.of()));
    for (int i = 0; i < MANY; i++) {
      Folder copy = Sharing.copy(root);

      assertThat(copy.children.getFirst().parent).isSameAs(copy).isNotSameAs(root);
      assertThat(copy.parent).isSameAs(frozen);
    }
  }

  @Test
  void copiesAChainOfAMillionNodes() {
    Link head = null;
    for (int i = 0; i < 1_000_000; i++) {
      var link = new Link();
      link.value = i;
      link.next = head;
      head = link;
    }
    int same = 0;
    for (Link copy = Sharing.copy(head); copy != null; copy = copy.next, head = head.next) {
      same += copy != head && copy.value == head.value ? 1 : 0;
    }
    assertThat(same).isEqualTo(1_000_000);
  }

  @Test
  void copiesAChainOfAMillionRecords() {
    int[] end = {7};
    Object chain = end;
    for (int i = 0; i < 1_000_000; i++) {
      chain = new Holder(chain);
    }
    int length = 0;
    Object copy = Sharing.copy(chain);
    for (; copy instanceof Holder holder; copy = holder.held) {
      length++;
    }
    assertThat(length).isEqualTo(1_000_000);
    assertThat(copy).isEqualTo(end).isNotSameAs(end);
  }

  @Test
  void aValidatingAndDefensiveConstructorSeesFinishedParts() {
    record Batch(List<StringBuilder> lines) {
      Batch {
        if (lines.isEmpty()) {
          throw new IllegalArgumentException("empty");
        }
        lines = new ArrayList<>(lines);
      }
    }
    // At some depth, a list is left to be filled later.
    Object message = new Batch(List.of(new StringBuilder("a"), new StringBuilder("b")));
    for (int depth = 0; depth < 200; depth++) {
      Object copy = Sharing.copy(message);
      while (copy instanceof Object[] array) {
        copy = array[0];
      }
      assertThat(copy).hasToString("Batch[lines=[a, b]]");
      message = new Object[] {message};
    }
  }

  static final class Member {
    Team team;
  }

  record Team(List<Member> members) {
    Team {
      members = new ArrayList<>(members);
    }
  }

  @Test
  void aDefensiveRecordOnACycleKeepsItsContents() {
    var member = new Member();
    member.team = new Team(List.of(member));

    Member copy = Sharing.copy(member);
    Team team = Sharing.copy(member.team);

    assertThat(copy.team.members).containsExactly(copy);
    assertThat(team.members.getFirst().team).isSameAs(team).isNotSameAs(member.team);
  }

  @Test
  void aRecordWhoseDefensiveCopyWouldMissItselfIsRefused() {
    record Tree(List<Object> children) {
      Tree {
        children = new ArrayList<>(children);
      }
    }
    var tree = new Tree(List.of());
    tree.children.add(tree);

    assertThatThrownBy(() -> Sharing.copy(tree))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("on a cycle");
  }

  @Test
  void aRecordWhoseConstructorWouldChangeItAgainIsRefusedEvenOnceCompiled() {
    record Price(long cents, List<String> notes) {
      Price {
        cents *= 100;
      }
    }
    for (int i = 0; i < MANY; i++) {
      assertThat(Sharing.copy(new Price(0, new ArrayList<>())).cents).isZero();
    }
    assertThatThrownBy(() -> Sharing.copy(new Price(1, new ArrayList<>())))
        .isInstanceOf(IsolationException.class)
        .hasMessageContaining("whose constructor changes `cents`");
  }

  @Test
  void aLambdaGetsItsOwnCopyOfWhatItCaptures() {
    int[] counter = {0};
    int step = 2;
    IntSupplier next = () -> counter[0] += step;
    for (int i = 0; i < MANY; i++) {
      assertThat(Sharing.copy(next).getAsInt()).isEqualTo(2);
    }
    assertThat(counter).containsExactly(0);
  }

  @Test
  void aComparatorThatTheJdkComposedIsCopiedWithItsCaptures() {
    Map<String, Integer> rank = new HashMap<>(Map.of("b", 1, "a", 2));
    var set = new TreeSet<String>(Comparator.<String, Integer>comparing(rank::get).reversed());
    set.addAll(rank.keySet());

    TreeSet<String> copy = Sharing.copy(set);
    rank.clear();

    assertThat(new ArrayList<>(copy)).containsExactly("a", "b");
    assertThat(copy.contains("b")).isTrue();
  }

  @Test
  void setsOfSetsOnACycleFindTheirElements() {
    var link = new Object[1];
    Set<Object> inner = new HashSet<>(Set.of(new Holder(link), "x"));
    Set<Object> outer = new HashSet<>(Set.of(inner));
    link[0] = outer;

    Set<Object> copy = Sharing.copy(inner);

    Holder holder = (Holder) copy.stream().filter(Holder.class::isInstance).findAny().orElseThrow();
    assertThat(((Set<?>) ((Object[]) holder.held)[0]).contains(copy)).isTrue();
  }

  @Test
  void aSetWhoseKeysHaveBecomeEqualIsRefusedRatherThanShrunk() {
    List<Integer> key = new ArrayList<>(List.of(1));
    Map<Object, Object> map = new HashMap<>(Map.of(key, "a", List.of(2), "b"));
    key.set(0, 2);

    assertThatThrownBy(() -> Sharing.copy(map)).hasMessageContaining("would lose entries");
  }

  @Test
  void aShareableFieldIsPassedByReference() {
    var service = new Service();
    Service copy = Sharing.copy(service);

    assertThat(copy).as("the field itself can still change").isNotSameAs(service);
    assertThat(copy.cache).isSameAs(service.cache);
  }

  static Stream<Object> madeToBeShared() {
    return Stream.of(
        new ConcurrentHashMap<>(),
        new AtomicReference<>(),
        new LinkedBlockingQueue<>(),
        new CopyOnWriteArrayList<>(),
        new CompletableFuture<>(),
        ConcurrentHashMap.newKeySet(),
        Collections.synchronizedList(new ArrayList<>()),
        Collections.newSetFromMap(new ConcurrentHashMap<>()));
  }

  @ParameterizedTest
  @MethodSource("madeToBeShared")
  void whatIsMadeToBeSharedIsRefused(Object value) {
    assertThatThrownBy(() -> Sharing.copy(new Holder(value)))
        .isInstanceOf(IsolationException.class)
        .hasMessageContainingAll(
            "Holder.held is a " + value.getClass().getName(), "silently", "Trusted.of");
  }

  @Test
  void resourcesAndRubatosOwnObjectsAreRefused() throws IOException {
    try (var socket = new Socket();
        var lock = GlobalLock.create();
        Fiber<Object, Object> fiber = Fiber.create((_, first) -> first)) {
      for (Object value :
          List.of(
              socket,
              new Thread(() -> {}) {},
              new ReentrantLock(),
              new ByteArrayOutputStream(),
              getClass().getClassLoader(),
              new Mutex(),
              new Monitor(),
              new ConditionVariable(),
              new ThreadQueue<>(),
              new SizedQueue<>(1),
              lock,
              lock.start(() -> 1),
              fiber)) {
        assertThatThrownBy(() -> Sharing.copy(new Holder(value)))
            .isInstanceOf(IsolationException.class)
            .hasMessageContainingAll(
                "Holder.held is a " + value.getClass().getName(), "Trusted.of");
        assertThat(Sharing.isShareable(value)).isFalse();
      }
    }
  }

  @Test
  void aRefusalGivesThePath() {
    var message = new Holder(Map.of("workers", List.of(1, Optional.of(Thread.currentThread()))));
    assertThatThrownBy(() -> Sharing.copy(message))
        .hasMessageStartingWith(
            "cannot copy this Holder:\n  Holder.held[\"workers\"][1].get() is a java.lang.Thread\n");
  }

  @Test
  void aLongPathIsShortened() {
    Object chain =
        Stream.<Object>iterate(Thread.currentThread(), Holder::new)
            .skip(1000)
            .findFirst()
            .orElseThrow();
    assertThat(catchThrowable(() -> Sharing.copy(chain)).getMessage())
        .contains(".held.<984 more steps>.held")
        .hasSizeLessThan(500);
  }
}
