package dev.rubato.internal.explore;

import dev.rubato.internal.weave.Site.Member;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a method of the JDK's does to its receiver, as far as its name and descriptor tell. */
final class Habits {
  private static final Pattern WRITERS =
      Pattern.compile(
          "(add|remove|put|set|clear|retain|replace|sort|compute|merge|offer|poll|pop|push|append|insert"
              + "|delete|ensure|trim|flip|repeat).*|reverse|and|andNot|or|xor");

  private static final Pattern READERS =
      Pattern.compile(
          "(get(?!And|Then)|is|has|contains|peek|to|forEach|first|last|available|remaining|lower|floor|ceiling|higher)([A-Z].*)?"
              + "|.*(Value|IndexOf)|size|sum|length|element|indexOf|equals|hashCode|clone|next|previous|charAt|mappingCount"
              + "|validate|tryOptimisticRead|refersTo");

  private static final Pattern VIEWS =
      Pattern.compile(
          ".*([iI]terator|[sS]tream|[kK]eySet|[eE]ntrySet|[vV]alues|[rR]eadLock|[wW]riteLock)|(sub|head|tail|descending)(List|Set|Map)"
              + "|reversed|keys|elements|newCondition");

  private static final Pattern WRAPPERS =
      Pattern.compile(
          "(unmodifiable|checked|newSetFrom|newSequencedSetFrom|asLifo|synchronized).*");

  private static final Pattern ATTEMPTS =
      Pattern.compile("(compareAndSet|weakCompareAndSet|tryLock|tryAcquire|offer|poll).*");

  private static final Pattern ADVANCERS =
      Pattern.compile("next(Int|Long|Double)?|previous|getNext\\w*Entry");

  // These two match the start of a name and descriptor.
  private static final Pattern INDEXED = Pattern.compile("get\\w*\\(I|put\\w*\\(I[^)]");
  private static final Pattern BUFFER_MOVERS =
      Pattern.compile("get|read|mark|reset|rewind|compact|(position|limit)\\(I");

  /** It surely changes its receiver. A method may be neither this nor a reader. */
  final boolean isWriter;

  final boolean isReader;
  final boolean givesView;
  final boolean isWrapper;

  /** It has changed nothing if it returns {@link #refusal}. */
  final boolean isAttempt;

  final @Nullable Boolean refusal;

  final boolean isTimed;
  final boolean takesFunction;

  /** It moves a cursor, though it may be named as a reader. */
  final boolean advances;

  /** On a buffer, it takes an index and ignores the position. */
  final boolean isIndexed;

  /** On a buffer, it changes the position, limit or mark. */
  final boolean movesBuffer;

  Habits(Member method) {
    String name = method.name();
    String descriptor = method.descriptor();
    isWriter = WRITERS.matcher(name).matches();
    givesView = VIEWS.matcher(name).matches();
    isReader = givesView || READERS.matcher(name).matches();
    isWrapper = method.owner().equals("java.util.Collections") && WRAPPERS.matcher(name).matches();
    isAttempt = ATTEMPTS.matcher(name).matches() && !descriptor.endsWith("V");
    refusal = descriptor.endsWith("Z") ? false : null;
    isTimed =
        method.owner().startsWith("java.util.concurrent.")
            && (descriptor.contains("JLjava/util/concurrent/TimeUnit;)")
                || name.equals("awaitNanos")
                || name.equals("awaitUntil"));
    takesFunction = descriptor.contains("Ljava/util/function/");
    advances = ADVANCERS.matcher(name).matches();
    isIndexed = INDEXED.matcher(name + descriptor).lookingAt();
    movesBuffer = !isIndexed && (isWriter || BUFFER_MOVERS.matcher(name + descriptor).lookingAt());
  }
}
