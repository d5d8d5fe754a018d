package dev.rubato.internal.copy;

import org.jspecify.annotations.Nullable;

/** The shape of what is neither shared nor copied. */
class RefusedShape extends Shape {
  private static final String TRUST_IT =
      "If it is safe to use from several threads at once, pass Trusted.of(it) instead.";

  static final Shape RESOURCE =
      new RefusedShape(
          "",
          "It can't be copied. Create it where it is used, hand it over in Owned.adopt(it), or say"
              + " how to copy it with Sharing.copyWith. "
              + TRUST_IT);

  static final Shape CONCURRENT =
      new RefusedShape(
          "",
          "It is made to be shared, and a copy would silently part from the original. To share it,"
              + " pass Trusted.of(it); for a snapshot, pass its contents.");

  static final Shape RUBATO =
      new RefusedShape("", "It belongs to one Ractor. Ractors talk through a Port. " + TRUST_IT);

  static final RefusedShape VIEW =
      new RefusedShape(
          ", which is a live view of another collection in the same message, and would part from it",
          "Hold a snapshot such as new ArrayList<>(view), or take the view after the copy.");

  static final Shape JDK_LAMBDA =
      new RefusedShape(
          ", which is a lambda of the JDK's whose captures can't be read",
          "Write it as a lambda of your own, such as x -> !p.test(x) for Predicate.not(p).");

  private final String clause;
  private final String remedy;

  RefusedShape(String clause, String remedy) {
    super(Kind.MUTABLE);
    mayShare = true;
    this.clause = clause;
    this.remedy = remedy;
  }

  /** For a class whose module keeps its fields from us. */
  static Shape closed(Class<?> owner) {
    Module self = RefusedShape.class.getModule();

    String module = owner.getModule().getName();
    String flag =
        "--add-opens %s/%s=%s"
            .formatted(
                module, owner.getPackageName(), self.isNamed() ? self.getName() : "ALL-UNNAMED");
    String opens = Fields.opensDirective(owner);
    return new RefusedShape(
        ", whose fields can't be read until module " + module + " says `" + opens + "`",
        "Add that line to its module-info.java, or run with " + flag + ".");
  }

  @Override
  boolean shares(Object value) {
    return value == System.out || value == System.err || super.shares(value);
  }

  @Override
  @Nullable Object[] parts(Object original) {
    throw new Refusal(clause, remedy);
  }

  @Override
  Object create(Object original, @Nullable Object[] parts) {
    throw new Refusal(clause, remedy);
  }

  @Override
  String whyMutable() {
    return clause;
  }
}
