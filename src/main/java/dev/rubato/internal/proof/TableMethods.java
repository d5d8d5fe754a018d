package dev.rubato.internal.proof;

import dev.rubato.internal.code.Value;
import java.lang.classfile.Opcode;
import java.util.Set;
import java.util.regex.Pattern;

/** What the methods of the JDK and of Kotlin do with the arrays and collections that they get. */
public final class TableMethods {
  static final Set<String> COLLECTIONS =
      words(
          "ArrayList LinkedList HashSet LinkedHashSet TreeSet HashMap LinkedHashMap TreeMap EnumMap IdentityHashMap ArrayDeque BitSet");

  /** JDK methods whose result is a new array or collection that nobody else holds. */
  static final Set<String> FACTORIES =
      words(
          "clone copyOf copyOfRange toArray toCharArray getBytes split decode parseHex collect of"
              + " allOf noneOf range complementOf newHashMap newHashSet newLinkedHashMap"
              + " newLinkedHashSet toList emptyList emptySet emptyMap singleton singletonList singletonMap ofEntries");

  /** Methods of a collection that neither change nor expose it. */
  static final Set<String> QUERIES =
      words(
          "get getOrDefault getFirst getLast contains containsAll containsKey containsValue indexOf"
              + " lastIndexOf size isEmpty first last floor ceiling lower higher firstKey lastKey"
              + " floorKey ceilingKey lowerKey higherKey firstEntry lastEntry floorEntry"
              + " ceilingEntry lowerEntry higherEntry forEach stream parallelStream toArray clone"
              + " toString equals hashCode hasNext next nextSetBit cardinality");

  static final Set<String> VIEWS = words("iterator keySet values subList reversed");

  /** Methods of a map's entries, or of their set or stream, that hand on no entry. */
  static final Set<String> ENTRY_QUERIES =
      words(
          "size isEmpty hasNext getKey getValue count anyMatch allMatch noneMatch forEach forEachOrdered map mapToInt mapToLong mapToDouble flatMap collect isPresent ifPresent toString hashCode");

  /** Those that do, and change none. */
  static final Set<String> ENTRY_VIEWS =
      words(
          "iterator next stream parallelStream parallel filter sorted limit skip distinct peek takeWhile dropWhile max min findFirst findAny get orElse orElseThrow toList");

  /** JDK methods that only read an array or collection that they are given. */
  static final Set<String> READERS =
      words(
          "Arrays.binarySearch Arrays.compare Arrays.copyOf Arrays.copyOfRange Arrays.equals"
              + " Arrays.hashCode Arrays.mismatch Arrays.stream Arrays.toString IntStream.of"
              + " LongStream.of DoubleStream.of String.<init> String.valueOf String.join"
              + " StringBuilder.append List.copyOf Set.copyOf Map.copyOf EnumSet.copyOf"
              + " Collections.binarySearch Collections.max Collections.min OutputStream.write"
              + " ByteArrayOutputStream.write ByteArrayOutputStream.writeBytes DataOutputStream.write"
              + " Objects.equals Objects.hashCode Objects.toString List.equals Set.equals Map.equals Object.equals BitSet.equals Arrays.deepEquals Arrays.deepHashCode Arrays.deepToString  Base64$Encoder.encodeToString HexFormat.formatHex"
              + " ByteBuffer.put MessageDigest.update MessageDigest.isEqual");

  static final Set<String> BULK_READERS = words("addAll putAll containsAll removeAll retainAll");
  static final Set<String> FILLERS =
      words(
          "Arrays.fill Arrays.setAll Arrays.sort Collections.addAll Collections.sort System.arraycopy");

  private static final Pattern CHANGERS =
      Pattern.compile(
          "(put|add|remove|retain|compute|replace|poll|offer).*|merge|set|sort|clear|push|pop");

  private static final Pattern KOTLIN_CHANGERS =
      Pattern.compile(
          "(put|add|remove|retain|as|copyInto).*|.*(To|Assign)|toCollection|set|sort(With|Descending)?|shuffle|reverse|fill");

  private static final Pattern KOTLIN_READ_ONLY =
      Pattern.compile("(list|set|map)Of(NotNull)?|(to|empty)(List|Set|Map)|build|to");

  private TableMethods() {}

  /** Whether a method of that name changes the collection that it is called on. */
  public static boolean changes(String name) {
    return CHANGERS.matcher(name).matches();
  }

  /** Whether this calls a function of Kotlin's that leaves its arguments alone, and keeps none. */
  static boolean isKotlinReader(Value call) {
    return call.is(Opcode.INVOKESTATIC)
        && call.calledClass()
            .matches("kotlin/(collections/.*|text/.*|TuplesKt|jvm/internal/Intrinsics)")
        && !KOTLIN_CHANGERS.matcher(call.calledName()).matches();
  }

  /** Whether this makes a collection or pair that Kotlin's types let nobody change. */
  public static boolean makesKotlinReadOnly(Value call) {
    return isKotlinReader(call) && KOTLIN_READ_ONLY.matcher(call.calledName()).matches();
  }

  /** Whether this makes a collection that can't change. */
  public static boolean makesImmutable(Value call) {
    String name = call.calledName();
    return switch (call.calledClass()) {
      case "java/util/List", "java/util/Set", "java/util/Map" -> call.is(Opcode.INVOKESTATIC);
      case "java/util/stream/Collectors" -> name.startsWith("toUnmodifiable");
      case "java/util/stream/Stream" ->
          name.equals("toList")
              || (name.equals("collect")
                  && call.operand(1).values().stream().allMatch(TableMethods::makesImmutable));
      default ->
          name.equals("makeShareable")
              || (call.calledClass().startsWith("com/google/common/collect/Immutable")
                  && name.matches("of|copyOf|build.*"));
    };
  }

  /** Such as {@code Arrays.fill}; just {@code .fill} if the class is not the JDK's. */
  static String qualifiedName(Value call) {
    return jdkName(call.calledClass()) + "." + call.calledName();
  }

  static String jdkName(String internalName) {
    boolean jdk = internalName.startsWith("java/") || internalName.startsWith("[");
    return jdk ? internalName.substring(internalName.lastIndexOf('/') + 1) : "";
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" "));
  }
}
