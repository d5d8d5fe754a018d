package dev.rubato.internal.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.ClassCode;
import dev.rubato.internal.code.Linker;
import dev.rubato.internal.code.Platform;
import dev.rubato.internal.proof.Rule.Verdict;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.Annotation;
import java.lang.classfile.AnnotationValue;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The rules that Rubato ships, and those of every {@value #RESOURCE} that a class loader has. */
public final class Rules {
  public static final String RESOURCE = "META-INF/rubato/sharing.rules";

  /** Rules by the names of their types. A later file overrides an earlier one. */
  private static final Map<String, Line> BY_TYPE = new ConcurrentHashMap<>();

  /** The shipped lines are many and known to be sound, so each is parsed only when it is needed. */
  private static final class Line {
    final String text;
    private final URL file;
    private final int number;

    /** Threads may race to set it, since a rule is immutable. */
    private @Nullable Rule rule;

    Line(String text, URL file, int number) {
      this.text = text;
      this.file = file;
      this.number = number;
    }

    Rule parse() {
      Rule parsed = rule;
      if (parsed == null) {
        parsed = Rule.parse(text, file + ", line " + number);
        rule = parsed;
      }
      return parsed;
    }
  }

  private static final Set<String> BINDERS = ConcurrentHashMap.newKeySet();
  private static final Set<String> FILES = ConcurrentHashMap.newKeySet();
  private static final Set<ClassLoader> LOADERS =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  static {
    URL shipped = Rules.class.getResource("libraries.rules");
    for (Line line :
        read(
            requireNonNull(
                shipped, "the jar lacks Rubato's libraries.rules. Repackage its resources too."))) {
      add(line, new StringTokenizer(line.text.substring(line.text.indexOf(' '))).nextToken());
    }
  }

  private Rules() {}

  /**
   * Reads the files that a loader has, unless that was done.
   *
   * @return whether there was a new one
   * @throws IsolationException with the file and line, each time, if a line is bad
   */
  public static boolean load(@Nullable ClassLoader loader) {
    if (loader == null || LOADERS.contains(loader)) {
      return false;
    }
    boolean more = false;
    // The first file on the class path is the application's, and has the last word.
    for (URL file : files(loader).reversed()) {
      more |= !FILES.contains(file.toString()) && addOnce(file, read(file));
    }
    LOADERS.add(loader);
    return more;
  }

  private static synchronized boolean addOnce(URL file, List<Line> lines) {
    if (FILES.contains(file.toString())) {
      return false;
    }
    for (Line line : lines) {
      add(line, line.parse().type());
    }
    return FILES.add(file.toString());
  }

  private static List<URL> files(ClassLoader loader) {
    try {
      return Collections.list(loader.getResources(RESOURCE));
    } catch (IOException e) {
      throw new UncheckedIOException("can't look for " + RESOURCE, e);
    }
  }

  private static List<Line> read(URL file) {
    String[] texts;
    try (InputStream in = file.openStream()) {
      texts = new String(in.readAllBytes(), UTF_8).split("\n", -1);
    } catch (IOException e) {
      throw new UncheckedIOException("can't read " + file, e);
    }
    List<Line> lines = new ArrayList<>();
    for (int i = 0; i < texts.length; i++) {
      String text = texts[i].split("#", 2)[0].strip();
      if (!text.isEmpty()) {
        lines.add(new Line(text, file, i + 1));
      }
    }
    return lines;
  }

  private static void add(Line line, String type) {
    if (line.text.startsWith("binds")) {
      BINDERS.add(type);
    } else {
      BY_TYPE.put(type, line);
    }
  }

  /** The rule for a class, or else for the nearest supertype that has one. */
  public static @Nullable Rule of(Class<?> type) {
    for (Class<?> each : new Linker().supertypes(type)) {
      if (!each.isInterface() && Platform.isRubato(each)) {
        return null; // A Mutex is a Lock, but only for the threads of one Ractor.
      }
      Line line = BY_TYPE.get(each.getName());
      if (line != null) {
        return line.parse();
      }
    }
    return null;
  }

  /** The rule that an annotation such as {@code @ThreadSafe} on a library's type amounts to. */
  public static @Nullable Rule implied(Class<?> type) {
    for (Class<?> each : new Linker().supertypes(type)) {
      ClassCode code = Application.isLibrary(each) ? ClassCode.read(each) : null;
      boolean generic = code != null && each.getTypeParameters().length > 0;
      for (Annotation annotation : code == null ? List.<Annotation>of() : code.annotations()) {
        String name = Construction.simpleName(annotation);
        if (name.equals("NotThreadSafe")) {
          return null;
        }
        if (name.equals("ThreadSafe")
            || (name.equals("Immutable") && !generic)
            || isSafeContract(annotation)) {
          Verdict verdict = generic ? Verdict.CONTAINER : Verdict.THREAD_SAFE;
          return new Rule(verdict, each.getName(), Map.of(), "@" + name);
        }
      }
    }
    return null;
  }

  /** How Apache's HTTP components say it. */
  private static boolean isSafeContract(Annotation annotation) {
    return Construction.simpleName(annotation).equals("Contract")
        && annotation.elements().stream()
            .anyMatch(
                element ->
                    element.value() instanceof AnnotationValue.OfEnum level
                        && level.constantName().stringValue().matches("SAFE|STATELESS|IMMUTABLE.*")
                        && element.name().equalsString("threading"));
  }

  /** Whether a call on this type may read and build the application's objects by reflection. */
  public static boolean binds(Class<?> type) {
    return new Linker().supertypes(type).stream().map(Class::getName).anyMatch(BINDERS::contains);
  }
}
