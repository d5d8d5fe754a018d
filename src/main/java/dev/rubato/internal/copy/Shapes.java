package dev.rubato.internal.copy;

import dev.rubato.internal.code.Platform;
import dev.rubato.internal.copy.Shape.Kind;
import dev.rubato.internal.engine.support.ClassCache;
import dev.rubato.internal.proof.ClassProof;
import dev.rubato.internal.proof.Rule;
import dev.rubato.internal.proof.Rule.Verdict;
import dev.rubato.internal.proof.Rules;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the shape of each class, once. */
final class Shapes {
  /**
   * Replaced when a type is trusted, since that can change the shape of any class that holds it.
   */
  private static volatile Cache cache = new Cache();

  private static final class Cache extends ClassCache<Shape> {
    @Override
    protected Shape compute(Class<?> type) {
      return classify(type);
    }
  }

  private Shapes() {}

  static Shape of(Object value) {
    return cache.get(value.getClass());
  }

  static Shape ofClass(Class<?> type) {
    return cache.get(type);
  }

  /** Whether the value's class alone makes it shareable. */
  static boolean isShareableByClass(@Nullable Object value) {
    return value == null || JdkTypes.isPlainValue(value) || of(value).kind == Kind.SHARED;
  }

  static void forget() {
    cache = new Cache();
  }

  /** Reads the rules that a class loader brings, which may change the shape of any class. */
  static void loadRules(@Nullable ClassLoader loader) {
    if (Rules.load(loader)) {
      forget();
    }
  }

  private static Shape classify(Class<?> type) {
    if (!Platform.contains(type)) {
      loadRules(Thread.currentThread().getContextClassLoader());
      loadRules(type.getClassLoader());
    }
    Shape shape = TypeRules.coversInstances(type) ? Shape.shared() : withProof(type);
    if (shape.getClass() != RefusedShape.class) { // Those serve many classes.
      // A copy does not see into what a function copies, so such an object stays a stranger.
      shape.classNumber =
          Prescriptions.of(type) == null ? ClassSet.numberOf(type) : Integer.MAX_VALUE;
    }
    return shape;
  }

  /** The shape for a copy or a refusal, with the proof that spares some instances either. */
  private static Shape withProof(Class<?> type) {
    Rule listed = Rules.of(type);
    if (CopyShapes.isPrescribed(type) || (listed == null ? !isProvable(type) : !listed.shares())) {
      return CopyShapes.of(type);
    }
    Rule rule = listed != null ? listed : Rules.implied(type);
    ProofShape proof = ProofShape.of(type, rule);
    String synchronised = rule == null ? synchronised(type) : null;
    if (proof == null) {
      if (rule != null && rule.verdict() != Verdict.SHAREABLE) {
        return new LiveShape(type, ", which adds mutable fields to a " + rule.type());
      }
      return synchronised == null
          ? CopyShapes.of(type)
          : new LiveShape(
              type, ", which synchronises " + synchronised + " but is not known to be thread-safe");
    }
    Shape copied = proof.isLive() || synchronised != null ? null : CopyShapes.of(type);
    if (copied instanceof HolderShape) {
      return copied; // It shares what it can by itself.
    }
    Shape shape =
        copied == null || copied instanceof RefusedShape ? new LiveShape(type, "") : copied;
    shape.proof = proof;
    shape.mayShare = true;
    return shape;
  }

  private static boolean isProvable(Class<?> type) {
    return !type.isArray()
        && (!Platform.contains(type) || Proxy.isProxyClass(type))
        && !JdkTypes.hidesFields(type)
        && !Throwable.class.isAssignableFrom(type);
  }

  /** What shows an instance to be meant for several threads, if anything does. */
  private static @Nullable String synchronised(Class<?> type) {
    for (Field field :
        type.isRecord() || type.isHidden() ? List.<Field>of() : TypeRules.fields(type)) {
      // A collection may count its changes in a volatile field, only to notice misuse.
      if (!Platform.contains(field.getDeclaringClass())
          && !field.getName().equals("modCount")
          && (TypeRules.isVariable(field) || !TypeRules.isSettled(field))
          && !TypeRules.isExempt(field)
          && ClassProof.of(type).synchronises(field)) {
        return "its field `" + field.getName() + "`";
      }
    }
    return !type.isRecord() && ClassProof.of(type).locksMostMethods() ? "its methods" : null;
  }
}
