package dev.rubato.internal.scan;

import dev.rubato.error.IsolationException;
import dev.rubato.internal.code.Application;
import dev.rubato.internal.copy.Captures;
import dev.rubato.internal.copy.ClassSet;
import dev.rubato.internal.copy.Familiar;
import dev.rubato.internal.copy.Shareability;
import dev.rubato.internal.copy.WeakIdentitySet;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks code that is about to run in another Ractor: it may capture only shareable values, and may
 * reach no mutable static state in the application's own classes. Ruby's {@code Proc#isolate}.
 */
public final class Bodies {
  private static final class Codes extends ClassValue<BodyCode> {
    private final boolean inBox;

    Codes(boolean inBox) {
      this.inBox = inBox;
    }

    @Override
    protected BodyCode computeValue(Class<?> type) {
      ScannedClass body = ScannedClass.ofClass(type);
      Application.include(body.home());
      Shareability.loadRules(type.getClassLoader());
      return new BodyCode(body, inBox);
    }
  }

  private static final Codes OF_BODIES = new Codes(false);
  private static final Codes IN_BOXES = new Codes(true);

  /** For the first check of a body, to which every class is new. */
  private static final Familiar NEW = new Familiar(ClassSet.EMPTY, new WeakIdentitySet());

  private Bodies() {}

  /**
   * Returns normally if the body is isolated. What it captures is checked on every call.
   *
   * @param body a lambda, a method reference or an instance of a class
   * @param role what the body is, such as "the body of a Ractor"
   * @param remedy a sentence that says what to do about an unshareable capture
   * @return what checks all else that the body is given
   * @throws IsolationException with the path to the shared state and the remedy
   */
  public static Reception check(Serializable body, String role, String remedy) {
    return check(OF_BODIES.get(body.getClass()), body, role, remedy);
  }

  /**
   * As {@link #check}, for the function of a box. That runs on its caller's thread, so it may not
   * leave anything there, as in a {@code ThreadLocal}.
   */
  public static Reception checkInBox(Serializable function, String role, String remedy) {
    return check(IN_BOXES.get(function.getClass()), function, role, remedy);
  }

  /** The classes in a graph that is about to be boxed. */
  public static ClassSet classesIn(Object contents) {
    return ClassSet.of(Census.of(List.of(contents), false));
  }

  private static Reception check(BodyCode code, Serializable body, String role, String remedy) {
    Clearance clearance = code.latest;
    if (clearance != null && code.settled) {
      return new Reception(code, clearance, role);
    }
    SerializedLambda lambda = Captures.serializedLambda(body);
    @Nullable Object[] captured = lambda == null ? new Object[] {body} : Captures.values(lambda);
    List<Object> strangers = new ArrayList<>(0);
    for (int index = 0; index < captured.length; index++) {
      List<Object> found =
          Shareability.strangersIn(captured[index], clearance == null ? NEW : clearance.familiar());
      if (found == null) {
        String fault =
            lambda == null ? CaptureFaults.of(body) : CaptureFaults.of(body, lambda, index);
        throw new IsolationException(role + " " + fault + "\n" + remedy);
      }
      if (!found.isEmpty()) {
        strangers.addAll(found);
      }
    }
    if (clearance == null || !strangers.isEmpty()) {
      clearance = clear(code, body, captured, strangers, role);
      code.settled = captured.length == 0;
    }
    return new Reception(code, clearance, role);
  }

  private static Clearance clear(
      BodyCode code,
      Object body,
      @Nullable Object[] captured,
      List<Object> strangers,
      String role) {
    ScannedClass kind = ScannedClass.of(body);
    List<@Nullable Object> roots = new ArrayList<>(strangers);
    for (int index = 0; index < captured.length; index++) {
      Object value = captured[index];
      roots.add(value);
      if (value != null && value.getClass().isHidden() && !(value instanceof Serializable)) {
        LambdaSites.trace(kind, index, ScannedClass.of(value));
      }
    }
    ClassSet classes = ClassSet.of(Census.of(roots, false));
    Clearance clearance = code.clear(classes, () -> classes, role);
    clearance.remember(strangers);
    return clearance;
  }
}
