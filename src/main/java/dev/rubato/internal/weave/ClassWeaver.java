package dev.rubato.internal.weave;

import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.classfile.ClassFile.ACC_SYNCHRONIZED;
import static java.lang.classfile.ClassFile.ACC_SYNTHETIC;
import static java.lang.classfile.ClassFile.ACC_TRANSIENT;
import static java.lang.classfile.ClassFile.ACC_VOLATILE;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.rubato.function.Shareable;
import dev.rubato.internal.weave.Site.Member;
import dev.rubato.internal.weave.Site.Trait;
import java.lang.classfile.AccessFlags;
import java.lang.classfile.Annotation;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeModel;
import java.lang.classfile.FieldModel;
import java.lang.classfile.FieldTransform;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Superclass;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.attribute.RuntimeVisibleAnnotationsAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Weaves one class: its members here, and their instructions in {@link CodeWeaver}. */
final class ClassWeaver {
  private static final String HASH_FIELD = Weaver.PREFIX + "hash";
  private static final int HIDDEN_STATIC = ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC;
  private static final MethodTypeDesc RETURNS_INT = MethodTypeDesc.of(CD_int);

  /** A method of at most this many bytes stays within the JVM's limit when it is woven. */
  private static final int SURELY_FITS = 2_000;

  final Weaver weaver;
  final ClassDesc self;
  final String name;

  private final ClassModel model;
  private final boolean resettable;
  private final boolean isLibrary;
  private final @Nullable String sourceFile;
  private final Set<MethodModel> tooLarge;
  private final Queue<Consumer<ClassBuilder>> additions = new ArrayDeque<>();

  /** Counts the places that make an object. */
  int created;

  private int added;
  private int sites;

  private ClassWeaver(Weaver weaver, ClassModel model, Set<MethodModel> tooLarge) {
    this.weaver = weaver;
    this.model = model;
    this.tooLarge = tooLarge;
    this.self = model.thisClass().asSymbol();
    this.name = ClassIndex.nameOf(self);
    this.resettable = Statics.isResettable(model);
    this.isLibrary = weaver.evidence.jarOf(name) != null;
    this.sourceFile =
        model
            .findAttribute(Attributes.sourceFile())
            .map(attribute -> attribute.sourceFile().stringValue())
            .orElse(null);
  }

  static byte[] weave(Weaver weaver, ClassModel model) {
    return fit(
        model,
        tooLarge -> {
          ClassWeaver attempt = new ClassWeaver(weaver, model, tooLarge);
          return weaver.index.format.build(attempt.self, attempt::build);
        });
  }

  /** Repeats an attempt to weave, with more methods spared, until the class fits the JVM. */
  static <T> T fit(ClassModel model, Function<Set<MethodModel>, T> attempt) {
    String name = ClassIndex.nameOf(model.thisClass());
    Set<MethodModel> tooLarge = new HashSet<>();
    while (true) {
      try {
        return attempt.apply(tooLarge);
      } catch (IllegalArgumentException e) {
        // The exception does not say which method is at fault, so spare the longest first.
        tooLarge.add(
            model.methods().stream()
                .filter(method -> lengthOf(method) > SURELY_FITS && !tooLarge.contains(method))
                .max(Comparator.comparingInt(ClassWeaver::lengthOf))
                .orElseThrow(
                    () -> new LinkageError("cannot weave " + name + ": " + e.getMessage(), e)));
      }
    }
  }

  private static int lengthOf(MethodModel method) {
    return method.findAttribute(Attributes.code()).map(CodeAttribute::codeLength).orElse(0);
  }

  boolean isInterface() {
    return model.flags().has(AccessFlag.INTERFACE);
  }

  /** Tells whether private methods can be added, which old interfaces do not allow. */
  boolean acceptsMethods() {
    return !isInterface() || model.majorVersion() >= ClassFile.JAVA_8_VERSION;
  }

  /** Adds a private method once the existing ones are done, and returns its name. */
  String addMethod(MethodTypeDesc type, boolean isStatic, Consumer<CodeBuilder> body) {
    String method = Weaver.PREFIX + added++;
    int flags = ACC_PRIVATE | ACC_SYNTHETIC | (isStatic ? ACC_STATIC : 0);
    additions.add(builder -> builder.withMethodBody(method, type, flags, body));
    return method;
  }

  int site(Member member, String method, int line, Set<Trait> traits) {
    return site(member, method, line, traits, null);
  }

  int site(Member member, String method, int line, Set<Trait> traits, @Nullable String variable) {
    var location = new StackTraceElement(name, method, sourceFile, line);
    Set<Trait> all = new HashSet<>(traits);
    if (isLibrary) {
      all.add(Trait.LIBRARY);
    }
    return weaver.number(new Site(member, location, all, variable, 31 * name.hashCode() + sites++));
  }

  /** Emits what initialises a class, if it or a superclass has static state. */
  CodeBuilder initialize(CodeBuilder code, String className) {
    if (Statics.hasState(weaver.index, className)) {
      Hook.INITIALIZE.emit(code.ldc(className), self);
    }
    return code;
  }

  private void build(ClassBuilder builder) {
    for (ClassElement element : model) {
      switch (element) {
        // Hooks take a class literal, which older class files cannot load.
        case ClassFileVersion version when version.majorVersion() < ClassFile.JAVA_5_VERSION ->
            builder.withVersion(ClassFile.JAVA_5_VERSION, 0);
        case Superclass parent ->
            builder.withSuperclass(weaver.substitute(parent.superclassEntry().asSymbol()));
        case FieldModel field when resettable && Statics.isState(field) -> unfreeze(builder, field);
        case MethodModel method when method.code().isPresent() -> weave(builder, method);
        default -> builder.with(element);
      }
    }
    if (resettable) {
      addInitializer(builder);
    }
    if (hashesByIdentity()) {
      addHashCode(builder);
    }
    while (!additions.isEmpty()) {
      additions.remove().accept(builder);
    }
  }

  private static void unfreeze(ClassBuilder builder, FieldModel field) {
    int flags = field.flags().flagsMask() & ~ACC_FINAL;
    builder.transformField(field, FieldTransform.endHandler(copy -> copy.withFlags(flags)));
  }

  private void weave(ClassBuilder builder, MethodModel method) {
    boolean isInitializer = method.methodName().equalsString(CLASS_INIT_NAME);
    CodeWeaver body = new CodeWeaver(this, method, tooLarge.contains(method));
    if (isInitializer && resettable) {

      builder.withMethodBody(Weaver.PREFIX + "clinit", MTD_void, HIDDEN_STATIC, body::weave);
      return;
    }
    Consumer<CodeBuilder> code = isInitializer ? body::weaveLastingInitializer : body::weave;
    builder.transformMethod(
        method,
        (copy, element) -> {
          switch (element) {
            case AccessFlags flags -> copy.withFlags(flags.flagsMask() & ~ACC_SYNCHRONIZED);
            case CodeModel _ -> copy.withCode(code);
            default -> copy.with(element);
          }
        });
  }

  private void addInitializer(ClassBuilder builder) {
    builder.withMethodBody(Statics.INITIALIZER, MTD_void, HIDDEN_STATIC, this::resetAndInitialize);
    // Reflection and Class.forName initialise a class without passing through woven code.
    builder.withMethodBody(
        CLASS_INIT_NAME, MTD_void, ACC_STATIC, code -> initialize(code, name).return_());
  }

  private void resetAndInitialize(CodeBuilder code) {
    for (FieldModel field : model.fields()) {
      if (Statics.isState(field)) {
        loadInitialValue(code, field);
        code.putstatic(self, field.fieldName().stringValue(), field.fieldTypeSymbol());
      }
    }
    model.superclass().ifPresent(parent -> initialize(code, ClassIndex.nameOf(parent)));
    if (model.methods().stream().anyMatch(m -> m.methodName().equalsString(CLASS_INIT_NAME))) {
      code.invokestatic(self, Weaver.PREFIX + "clinit", MTD_void);
    }
    code.return_();
  }

  private static void loadInitialValue(CodeBuilder code, FieldModel field) {
    var constant = field.findAttribute(Attributes.constantValue());
    if (constant.isPresent()) {
      code.loadConstant(constant.get().constant().constantValue());
      return;
    }
    switch (TypeKind.from(field.fieldTypeSymbol()).asLoadable()) {
      case LONG -> code.lconst_0();
      case FLOAT -> code.fconst_0();
      case DOUBLE -> code.dconst_0();
      case REFERENCE -> code.aconst_null();
      default -> code.iconst_0();
    }
  }

  /** Tells whether this is the first woven class of a lineage that leaves hashCode to Object. */
  private boolean hashesByIdentity() {
    MethodModel inherited = weaver.index.method(name, "hashCode", "()I");
    return !isInterface()
        && inherited != null
        && ClassIndex.ownerOf(inherited).equals("java.lang.Object")
        && !weaver.index.isWoven(ClassIndex.nameOf(model.superclass().orElseThrow()));
  }

  private void addHashCode(ClassBuilder builder) {
    // The annotation, on a volatile field, keeps an immutable class shareable between Ractors.
    Annotation shareable = Annotation.of(ClassDesc.of(Shareable.class.getName()));
    builder.withField(
        HASH_FIELD,
        CD_int,
        field ->
            field
                .withFlags(ACC_PRIVATE | ACC_VOLATILE | ACC_TRANSIENT | ACC_SYNTHETIC)
                .with(RuntimeVisibleAnnotationsAttribute.of(shareable)));
    builder.withMethodBody(
        "hashCode",
        RETURNS_INT,
        ACC_PUBLIC | ACC_SYNTHETIC,
        code -> {
          Label known = code.newLabel();
          code.aload(0).getfield(self, HASH_FIELD, CD_int).ifne(known).aload(0);
          Hook.IDENTITY_HASH.emit(code, self);
          code.putfield(self, HASH_FIELD, CD_int);
          code.labelBinding(known).aload(0).getfield(self, HASH_FIELD, CD_int).ireturn();
        });
  }
}
