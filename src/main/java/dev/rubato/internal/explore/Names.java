package dev.rubato.internal.explore;

import dev.rubato.internal.weave.Site;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Names the objects of one execution, the same way in every JVM, without running their code. */
final class Names {
  private static final int LONGEST_STRING = 20;

  private @Nullable Map<Object, String> given;
  private final Map<String, Integer> counts = new HashMap<>();

  static boolean isCall(Site site) {
    return site.member().descriptor().startsWith("(");
  }

  static boolean isField(Site site) {
    return !isCall(site) && !site.member().descriptor().isEmpty();
  }

  /** Says what the instruction does, without regard to any object. */
  static String operation(Site site) {
    String name = site.member().name();
    if (isCall(site)) {
      return (name.equals("<init>") ? "new " + site.member().simpleOwner() : name) + "()";
    }
    String verb = site.is(Site.Trait.WRITE) ? "a write of " : "a read of ";
    return switch (name) {
      case "[]" -> verb + "an array";
      case "enter", "exit" -> isField(site) ? verb + name : "a synchronized block";
      default -> isField(site) ? verb + name : "a loop";
    };
  }

  static String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    for (char c : text.toCharArray()) {
      escaped.append(Character.isISOControl(c) ? "\\u%04x".formatted((int) c) : c);
    }
    return escaped.toString();
  }

  /** Names the field that a site uses, or else the object. */
  String location(Site site, @Nullable Object target) {
    if (!isField(site)) {
      return of(target);
    }
    return (target == null ? site.member().simpleOwner() : of(target)) + "." + site.member().name();
  }

  String of(@Nullable Object value) {
    return switch (value) {
      case null -> "null";
      case String text when text.length() > LONGEST_STRING -> '"' + escape(text.substring(0, LONGEST_STRING)) + "...\"";
      case String text -> '"' + escape(text) + '"';
      case Character character -> "'" + escape(character.toString()) + "'";
      case Boolean _, Integer _, Long _, Short _, Byte _, Double _, Float _, Duration _ -> value.toString();
      case Enum<?> constant -> constant.name();
      case Class<?> type -> typeName(type) + ".class";
      case Actor actor -> actor.name();
      default -> numbered(value);
    };
  }

  /** The first of a class goes by the class's name alone. */
  private String numbered(Object object) {
    if (given == null) {
      given = new IdentityHashMap<>();
    }
    return given.computeIfAbsent(
        object,
        _ -> {
          String type = typeName(object.getClass());
          int count = counts.merge(type, 1, Integer::sum);
          return count == 1 || object.getClass().isHidden() ? type : type + "#" + count;
        });
  }

  private static String typeName(Class<?> type) {
    if (type.isHidden()) {
      return "lambda";
    }
    if (type.isArray()) {
      return typeName(type.getComponentType()) + "[]";
    }
    boolean isStandIn = type.getName().startsWith(Names.class.getPackageName() + ".Simulated");
    return isStandIn ? typeName(type.getSuperclass()) : Site.simpleName(type.getName());
  }
}
