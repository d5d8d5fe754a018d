package dev.rubato.internal.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rubato.internal.code.Linker;
import dev.rubato.internal.proof.Rule.Verdict;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The rules that Rubato ships, and those of every {@value #RESOURCE} that a class loader has. */
public final class Rules {
  public static final String RESOURCE = "META-INF/rubato/sharing.rules";

  /** Rules by the names of their types. A later file overrides an earlier one. */
  private static final Map<String, Rule> BY_TYPE = new ConcurrentHashMap<>();

  private static final Set<String> BINDERS = ConcurrentHashMap.newKeySet();
  private static final Set<String> FILES = ConcurrentHashMap.newKeySet();
  private static final Set<ClassLoader> LOADERS =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  static {
    read(requireNonNull(Rules.class.getResource("libraries.rules")));
  }

  private Rules() {}

  /**
   * Reads the files that a loader has, unless that was done. Threads that race both read.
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
    for (URL file : loader.resources(RESOURCE).toList().reversed()) {
      if (!FILES.contains(file.toString())) {
        read(file);
        more = true;
      }
    }
    LOADERS.add(loader);
    return more;
  }

  private static void read(URL file) {
    List<String> lines;
    try (InputStream in = file.openStream()) {
      lines = new String(in.readAllBytes(), UTF_8).lines().toList();
    } catch (IOException e) {
      throw new UncheckedIOException("can't read " + file, e);
    }
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).split("#", 2)[0].strip();
      if (!line.isEmpty()) {
        add(Rule.parse(line, file + ", line " + (i + 1)));
      }
    }
    FILES.add(file.toString());
  }

  private static void add(Rule rule) {
    if (rule.verdict() == Verdict.BINDS) {
      BINDERS.add(rule.type());
    } else {
      BY_TYPE.put(rule.type(), rule);
    }
  }

  /** The rule for a class, or else for the nearest supertype that has one. */
  public static @Nullable Rule of(Class<?> type) {
    for (Class<?> each : new Linker().supertypes(type)) {
      Rule rule = BY_TYPE.get(each.getName());
      if (rule != null) {
        return rule;
      }
    }
    return null;
  }

  /** Whether a call on this type may read and build the application's objects by reflection. */
  public static boolean binds(Class<?> type) {
    return new Linker().supertypes(type).stream().map(Class::getName).anyMatch(BINDERS::contains);
  }
}
