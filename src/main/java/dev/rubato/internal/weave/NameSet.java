package dev.rubato.internal.weave;

import java.util.List;
import java.util.Set;

/** A fixed set of names. One that ends in a star stands for all that begin with the rest of it. */
public final class NameSet {
  private final Set<String> names;
  private final List<String> prefixes;

  private NameSet(List<String> words) {
    names = Set.copyOf(words);
    prefixes =
        words.stream()
            .filter(word -> word.endsWith("*"))
            .map(word -> word.substring(0, word.length() - 1))
            .toList();
  }

  /** Returns the set of the names that white space separates. */
  public static NameSet of(String names) {
    return new NameSet(List.of(names.strip().split("\\s+")));
  }

  public boolean contains(String name) {
    for (int i = 0; i < prefixes.size(); i++) {
      if (name.startsWith(prefixes.get(i))) {
        return true;
      }
    }
    return names.contains(name);
  }
}
