package dev.rubato.internal.explore.run;

import dev.rubato.internal.weave.Site;
import dev.rubato.internal.weave.WeavingLoader;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Names the objects of one execution, the same way in every JVM, without running their code. */
public final class ObjectNames {
  /** Starts the name of each of the explorer's classes. */
  static final String EXPLORER = "dev.rubato.internal.explore.";

  private static final int LONGEST_STRING = 20;

  private final IdentityHashMap<Object, String> given = new IdentityHashMap<>(0);
  private final IdentityHashMap<Object, String> variables = new IdentityHashMap<>(0);
  private final Map<String, Integer> counts = new HashMap<>();

  static boolean isCall(Site site) {
    return site.member.descriptor().startsWith("(");
  }

  static boolean isField(Site site) {
    return !isCall(site) && !site.member.descriptor().isEmpty();
  }

  /** Says what the instruction does, without regard to any object. */
  public static String operation(Site site) {
    String name = site.member.name();
    if (isCall(site)) {
      return (name.equals("<init>") ? "new " + site.member.simpleOwner() : name) + "()";
    }
    String verb = site.is(Site.Trait.WRITE) ? "a write of " : "a read of ";
    return switch (name) {
      case "[]" -> verb + "an array";
      case "enter", "exit" -> isField(site) ? verb + name : "a synchronized block";
      default -> isField(site) ? verb + name : "a loop";
    };
  }

  public static String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      escaped.append(Character.isISOControl(c) ? "\\u%04x".formatted((int) c) : c);
    }
    return escaped.toString();
  }

  /** Names the field that a site uses, or else the object. */
  String location(Site site, @Nullable Object target) {
    if (!isField(site)) {
      return withType(target);
    }
    return (target == null ? site.member.simpleOwner() : of(target)) + "." + site.member.name();
  }

  public String of(@Nullable Object value) {
    return switch (value) {
      case null -> "null";
      case String text when text.length() > LONGEST_STRING ->
          '"' + escape(text.substring(0, LONGEST_STRING)) + "...\"";
      case String text -> '"' + escape(text) + '"';
      case Character character -> "'" + escape(character.toString()) + "'";
      case Boolean _, Integer _, Long _, Short _, Byte _, Double _, Float _, Duration _ ->
          value.toString();
      case Enum<?> constant -> constant.name();
      case Class<?> type -> typeName(type) + ".class";
      case ExploredThread thread -> thread.name();
      default -> numbered(value);
    };
  }

  /** As {@link #of}, with the class of an object that goes by a variable's name. */
  String withType(@Nullable Object value) {
    String name = of(value);
    return value == null
            || !variables.containsKey(value)
            || name.startsWith(typeName(value.getClass()))
        ? name
        : name + " (" + typeName(value.getClass()) + ")";
  }

  /** Lets an object of the JDK's go by the first variable in which it is seen. */
  void suggest(Object object, Site site) {
    String variable = site.variable;
    if (variable != null
        && !WeavingLoader.defines(object.getClass())
        && !given.containsKey(object)) {
      variables.putIfAbsent(object, variable);
    }
  }

  /** Lets the handle of a Ruby thread or Ractor go by the name of its column. */
  public void alias(Object handle, ExploredThread thread) {
    given.put(handle, thread.name());
  }

  /** The first to have a name goes without a number. */
  private String numbered(Object object) {
    return given.computeIfAbsent(
        object,
        _ -> {
          String name = variables.getOrDefault(object, typeName(object.getClass()));
          int count = counts.merge(name, 1, Integer::sum);
          return count == 1 || object.getClass().isHidden() ? name : name + "#" + count;
        });
  }

  private static String typeName(Class<?> type) {
    if (type.isHidden()) {
      return "lambda";
    }
    if (type.isArray()) {
      return typeName(type.getComponentType()) + "[]";
    }
    boolean isStandIn = type.getName().startsWith(EXPLORER + "model.Simulated");
    return isStandIn ? typeName(type.getSuperclass()) : Site.simpleName(type.getName());
  }
}
