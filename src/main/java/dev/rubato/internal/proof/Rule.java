package dev.rubato.internal.proof;

import dev.rubato.error.IsolationException;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.engine.support.Failures;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One line of a rules file: a promise about a type and its subtypes.
 *
 * @param clauses the names that follow each keyword, such as {@code except}
 * @param place the file and the line, for messages
 */
public record Rule(Verdict verdict, String type, Map<String, List<String>> clauses, String place) {
  /** The first word of a line, and the keywords that may follow the type. */
  public enum Verdict {
    /** Instances are immutable, or safe whatever they hold. They are not looked into. */
    SHAREABLE("holds", "except", "if"),
    /** The library keeps its own state safe. The application's callbacks in it are checked. */
    THREAD_SAFE("holds", "except"),
    /** As {@link #THREAD_SAFE}, and it hands on values of its type arguments. */
    CONTAINER("except"),
    /** A constant is safe while its mutators are not called. In a message it is copied. */
    CONSTANT("except"),
    /** It computes one value once, so a constant is as shareable as that value. */
    LAZY("by"),
    /** A copy is right, although it may look as if it was meant to be shared. */
    COPY("by", "without"),
    /** Its subclasses are generated, with static fields that are constant or thread-safe. */
    STATICS("named"),
    /** It can be neither shared nor copied. */
    REFUSE,
    /** It calls the constructors and accessors of the application's classes by reflection. */
    BINDS;

    private final String keywords;

    Verdict(String... keywords) {
      this.keywords = String.join(" ", keywords);
    }

    List<String> keywords() {
      return keywords.isEmpty() ? List.of() : List.of(keywords.split(" ", -1));
    }

    String word() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  private static final String NAME = "[\\p{L}_$][\\p{L}\\d_$]*";
  private static final Pattern TYPE = Pattern.compile(NAME + "(\\." + NAME + ")*");
  private static final Pattern NAMES = Pattern.compile(NAME + "\\*?(," + NAME + "\\*?)*");
  private static final Pattern COMMAS = Pattern.compile("\\s*,\\s*");
  private static final Pattern SPACES = Pattern.compile("\\s+");

  /** Parses a line that is not blank and has lost its comment. */
  static Rule parse(String line, String place) {
    String[] words = SPACES.split(COMMAS.matcher(line).replaceAll(","), -1);
    List<String> firstWords = Arrays.stream(Verdict.values()).map(Verdict::word).toList();
    if (!firstWords.contains(words[0])) {
      throw bad(
          place, "`%s` is no rule. Begin the line with one of %s.".formatted(words[0], firstWords));
    }
    Verdict verdict = Verdict.values()[firstWords.indexOf(words[0])];
    if (words.length < 2 || !TYPE.matcher(words[1]).matches()) {
      throw bad(place, "`%s` needs a class, named like com.acme.Outer$Inner.".formatted(words[0]));
    }
    Map<String, List<String>> clauses = new HashMap<>();
    for (int i = 2; i < words.length; i += 2) {
      if (!verdict.keywords().contains(words[i]) || clauses.containsKey(words[i])) {
        throw bad(
            place,
            "`%s` is out of place. After its class, `%s` takes at most one each of %s."
                .formatted(words[i], words[0], verdict.keywords()));
      }
      if (i + 1 == words.length || !NAMES.matcher(words[i + 1]).matches()) {
        throw bad(place, "`%s` needs names, with commas between them.".formatted(words[i]));
      }
      clauses.put(words[i], List.of(words[i + 1].split(",", -1)));
    }
    if (verdict == Verdict.LAZY && clauses.isEmpty()) {
      throw bad(place, "`lazy` needs the method that gives the value, as in `by get`.");
    }
    return new Rule(verdict, words[1], Map.copyOf(clauses), place);
  }

  private static IsolationException bad(String place, String problem) {
    return new IsolationException(place + ": " + problem);
  }

  /** The error for a line that does not fit its class. */
  public IsolationException misfit(String problem) {
    return bad(place, problem);
  }

  /** The names after a keyword; none if the line lacks it. */
  public List<String> names(String keyword) {
    return clauses.getOrDefault(keyword, List.of());
  }

  /** Whether every instance is shareable, without a look at it. */
  public boolean isUnconditional() {
    return verdict == Verdict.SHAREABLE && names("holds").isEmpty() && names("if").isEmpty();
  }

  /** Whether instances cross by reference, if what they hold may. */
  public boolean shares() {
    return verdict == Verdict.SHAREABLE
        || verdict == Verdict.THREAD_SAFE
        || verdict == Verdict.CONTAINER;
  }

  /** Whether a method changes the object in a way that the promise does not cover. */
  public boolean excepts(String method) {
    for (String name : names("except")) {
      if (name.endsWith("*") ? method.startsWith(name.replace("*", "")) : method.equals(name)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether a method's declared result is a group of values, rather than one that may be a group.
   */
  public boolean givesSeveral(Object target, String name) {
    Class<?> result = method(target, name).type().returnType();
    return result.isArray()
        || Stream.of(Iterable.class, Iterator.class, Map.class)
            .anyMatch(it -> it.isAssignableFrom(result));
  }

  /** Calls a public method that the line names, and that takes no arguments. */
  public @Nullable Object call(Object target, String name) {
    try {
      return method(target, name).invoke(target);
    } catch (Throwable failure) {
      throw Failures.sneak(failure);
    }
  }

  private MethodHandle method(Object target, String name) {
    // Only a public type's method can be called, and the object's own class may not be one.
    for (Class<?> each : new Linker().supertypes(target.getClass())) {
      try {
        if (Modifier.isPublic(each.getModifiers())) {
          return MethodHandles.publicLookup().unreflect(each.getMethod(name));
        }
      } catch (NoSuchMethodException | IllegalAccessException elsewhere) {
        // A supertype may have it.
      }
    }
    throw misfit(target.getClass().getName() + " has no public method " + name + "().");
  }
}
