package dev.rubato.internal.proof;

import dev.rubato.internal.code.Code;
import dev.rubato.internal.code.Flow.Use;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Usages;
import dev.rubato.internal.code.Value;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Proves that an array or a JDK collection is a lookup table: made afresh by a class's initialiser,
 * filled there, only read afterwards, and never handed to code that could keep or change it. Every
 * use that is not known to be harmless fails the proof.
 */
public final class LookupTables {
  private static final Set<String> COLLECTIONS =
      words(
          "ArrayList LinkedList HashSet LinkedHashSet TreeSet HashMap LinkedHashMap TreeMap EnumMap IdentityHashMap BitSet");

  /** JDK methods whose result is a new array or collection that nobody else holds. */
  private static final Set<String> FACTORIES =
      words(
          "clone copyOf copyOfRange toArray toCharArray getBytes split decode parseHex collect of"
              + " allOf noneOf range complementOf newHashMap newHashSet newLinkedHashMap"
              + " newLinkedHashSet");

  /** Methods of a collection that neither change nor expose it. */
  private static final Set<String> QUERIES =
      words(
          "get getOrDefault getFirst getLast contains containsAll containsKey containsValue indexOf"
              + " lastIndexOf size isEmpty first last floor ceiling lower higher firstKey lastKey"
              + " floorKey ceilingKey lowerKey higherKey firstEntry lastEntry floorEntry"
              + " ceilingEntry lowerEntry higherEntry forEach stream parallelStream toArray clone"
              + " toString equals hashCode hasNext next nextSetBit cardinality");

  private static final Set<String> VIEWS = words("iterator keySet values subList reversed");
  private static final Set<String> ENTRY_QUERIES = words("size hasNext getKey getValue");

  /** JDK methods that only read an array or collection that they are given. */
  private static final Set<String> READERS =
      words(
          "Arrays.binarySearch Arrays.compare Arrays.copyOf Arrays.copyOfRange Arrays.equals"
              + " Arrays.hashCode Arrays.mismatch Arrays.stream Arrays.toString IntStream.of"
              + " LongStream.of DoubleStream.of String.<init> String.valueOf String.join"
              + " StringBuilder.append List.copyOf Set.copyOf Map.copyOf EnumSet.copyOf"
              + " Collections.binarySearch Collections.max Collections.min OutputStream.write"
              + " ByteArrayOutputStream.write ByteArrayOutputStream.writeBytes DataOutputStream.write"
              + " ByteBuffer.put MessageDigest.update MessageDigest.isEqual");

  private static final Set<String> BULK_READERS =
      words("addAll putAll containsAll removeAll retainAll");
  private static final Set<String> FILLERS =
      words(
          "Arrays.fill Arrays.setAll Arrays.sort Collections.addAll Collections.sort System.arraycopy");

  /** The depth of a collection. That of an array is the number of its dimensions. */
  public static final int COLLECTION = 0;

  /** The depth of a map's entry set, of its iterator and of its entries. */
  private static final int ENTRIES = -1;

  /**
   * A value that is the table or a part of it.
   *
   * @param building whether it may still be changed
   * @param home the one use that may keep it
   */
  private record Alias(Value value, int depth, boolean building, @Nullable Use home) {
    Alias becomes(Value part, int partDepth) {
      return new Alias(part, partDepth, building, null);
    }
  }

  private final Linker linker;

  /** Aliases under examination. Meeting one again is recursion, which adds no new use. */
  private final Set<Alias> assumed = new HashSet<>();

  /** Where a sorted table gets its comparator, which every look-up runs. */
  public final List<Use> comparators = new ArrayList<>();

  private final Usages usages;

  public LookupTables(Usages usages) {
    this.usages = usages;
    this.linker = usages.linker();
  }

  /** Whether a read of the table's field leads to nothing but harmless uses. */
  public boolean staysPrivate(Value read, int depth, boolean building) {
    return isHarmless(new Alias(read, depth, building, null));
  }

  /** Whether all that arrives at {@code home} is new, and is kept nowhere else. */
  public boolean isFresh(Use home, int depth) {
    for (Value value : home.values()) {
      Alias alias = new Alias(value, depth, true, home);
      if (!assumed.contains(alias) && !(isHarmless(alias) && isNew(value, depth))) {
        return false;
      }
    }
    return true;
  }

  /** Whether all that arrives at {@code home} is the only view of a table, and is read-only. */
  public boolean isSealed(Use home) {
    return home.values().stream().allMatch(this::isSealed);
  }

  private boolean isSealed(Value view) {
    return view.instruction() instanceof InvokeInstruction call
        && qualifiedName(call).startsWith("Collections.unmodifiable")
        && isFresh(view.operand(0), COLLECTION);
  }

  private boolean areFresh(@Nullable List<Use> homes, int depth) {
    return homes != null && homes.stream().allMatch(home -> isFresh(home, depth));
  }

  private boolean isNew(Value value, int depth) {
    return switch (value.instruction()) {
      case null -> areFresh(usages.arguments(value), depth);
      case NewPrimitiveArrayInstruction _, NewReferenceArrayInstruction _ -> true;
      case NewMultiArrayInstruction _ -> true;
      case NewObjectInstruction object ->
          COLLECTIONS.contains(jdkName(object.className().asInternalName()));
      case InvokeInstruction call -> returnsNew(value, call, depth);
      default -> false;
    };
  }

  private boolean returnsNew(Value value, InvokeInstruction call, int depth) {
    String method = qualifiedName(call);
    if (method.equals("Arrays.asList")) {
      return isFresh(value.operand(0), 1);
    }
    if (method.startsWith("Collections.unmodifiable")) {
      return isFresh(value.operand(0), COLLECTION);
    }
    Code target = linker.onlyTarget(value);
    if (target != null) {
      return areFresh(target.returns(), depth);
    }
    // A shallow copy of an array of arrays shares the rows.
    return depth <= 1 && !method.startsWith(".") && FACTORIES.contains(call.name().stringValue());
  }

  private boolean isHarmless(Alias alias) {
    return !assumed.add(alias)
        || alias.value().uses().stream()
            .allMatch(use -> use.equals(alias.home()) || isHarmless(alias, use));
  }

  private boolean isHarmless(Alias alias, Use use) {
    int depth = alias.depth();
    return switch (use.at().instruction()) {
      case OperatorInstruction _ -> true; // its length
      case ArrayLoadInstruction _ -> depth == 1 || isHarmless(alias.becomes(use.at(), depth - 1));
      case ArrayStoreInstruction _ ->
          alias.building()
              && use.slot() == 0
              && (depth == 1 || isFresh(use.at().operand(2), depth - 1));
      case InvokeDynamicInstruction call ->
          call.name().equalsString("makeConcatWithConstants") || isHarmlessCapture(alias, use);
      case InvokeInstruction call when use.isReceiver() ->
          isHarmlessReceiver(alias, use.at(), call);
      case InvokeInstruction call -> isHarmlessArgument(alias, use, call);
      case null, default -> false;
    };
  }

  private boolean isHarmlessCapture(Alias alias, Use use) {
    Code lambda = linker.runAtOnce(use.at());
    return lambda != null
        && isHarmless(alias.becomes(Value.parameter(lambda, use.slot()), alias.depth()));
  }

  private boolean isHarmlessReceiver(Alias alias, Value result, InvokeInstruction call) {
    String name = call.name().stringValue();
    if (alias.depth() > COLLECTION) {
      return alias.depth() == 1 || isHarmless(alias.becomes(result, alias.depth())); // a clone
    }
    if (name.equals("entrySet") || (alias.depth() == ENTRIES && name.equals("next"))) {
      return isHarmless(alias.becomes(result, ENTRIES));
    }
    if (VIEWS.contains(name)) {
      return isHarmless(alias.becomes(result, alias.depth()));
    }
    if (name.equals("<init>")) {
      String parameters = call.type().stringValue();
      if (parameters.matches("\\(Ljava/util/(Comparator|SortedSet|SortedMap);\\)V")) {
        comparators.add(result.operand(1));
      }
      // In a LinkedHashMap that keeps access order, even get is a write.
      return !parameters.equals("(IFZ)V");
    }
    return (alias.depth() == ENTRIES ? ENTRY_QUERIES : QUERIES).contains(name)
        || (alias.building() && name.matches("(put|add|remove|retain|compute).*|merge|set|sort"));
  }

  private boolean isHarmlessArgument(Alias alias, Use use, InvokeInstruction call) {
    Code target = linker.onlyTarget(use.at());
    if (target != null) {
      return isHarmless(alias.becomes(Value.parameter(target, use.slot()), alias.depth()));
    }
    String method = qualifiedName(call);
    if (method.startsWith(".") || alias.depth() > 1 || alias.depth() == ENTRIES) {
      return false;
    }
    if (method.equals("Arrays.asList") || method.startsWith("Collections.unmodifiable")) {
      return isHarmless(alias.becomes(use.at(), COLLECTION));
    }
    return READERS.contains(method)
        || (BULK_READERS.contains(call.name().stringValue())
            && call.opcode() != Opcode.INVOKESTATIC)
        || (method.endsWith(".<init>") && COLLECTIONS.contains(method.replace(".<init>", "")))
        || (method.equals("System.arraycopy") && use.slot() == 0)
        || (alias.building() && FILLERS.contains(method));
  }

  /** Such as {@code Arrays.fill}; just {@code .fill} if the class is not the JDK's. */
  private static String qualifiedName(InvokeInstruction call) {
    return jdkName(call.owner().asInternalName()) + "." + call.name().stringValue();
  }

  private static String jdkName(String internalName) {
    boolean jdk = internalName.startsWith("java/") || internalName.startsWith("[");
    return jdk ? internalName.substring(internalName.lastIndexOf('/') + 1) : "";
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" "));
  }
}
