package dev.rubato.internal.copy;

import static java.lang.constant.ConstantDescs.BSM_CLASS_DATA_AT;
import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_MethodHandle;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes a hidden {@link ClassCopier} for a class that is copied often. Its code reaches the fields
 * through constant method handles, which the JIT turns into plain loads and stores. So it never
 * names the user's class, and needs no access that reflection did not have.
 */
final class CopierCompiler {
  /** Keeps each method small enough for the JIT, and each constructor for a method handle. */
  static final int MAX_FIELDS = 100;

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final ClassDesc SELF = ClassDesc.of(LOOKUP.lookupClass().getName() + "$Compiled");
  private static final ClassDesc COPIER = describe(Copier.class);
  private static final ClassDesc SHAPE = describe(Shape.class);
  private static final ClassDesc ONE_STEP = describe(ClassCopier.OneStep.class);
  private static final ClassDesc TWO_STEP = describe(ClassCopier.TwoStep.class);
  private static final ClassDesc CONSTRUCTOR = describe(Constructor.class);
  private static final MethodTypeDesc UNARY = MethodTypeDesc.of(CD_Object, CD_Object);
  private static final MethodTypeDesc FILL =
      MethodTypeDesc.of(CD_void, CD_Object, CD_Object, COPIER);
  private static final int ORIGINAL = 1;
  private static final int[] NO_PARTS = {};

  private final Function<Class<?>, Shape> shapes;
  private final Fields fields;
  private final Constructor<?> constructor;

  /** The fields that the constructor sets, or null if it only allocates. */
  private final @Nullable List<Field> parameters;

  private final List<Object> constants = new ArrayList<>();

  CopierCompiler(
      Fields fields,
      Constructor<?> constructor,
      @Nullable List<Field> parameters,
      Function<Class<?>, Shape> shapes) {
    this.shapes = shapes;
    this.fields = fields;
    this.constructor = constructor;
    this.parameters = parameters;
  }

  /** For an object that starts without its parts. */
  ClassCopier emptyFirst() {
    return define(
        TWO_STEP,
        type -> {
          type.withMethodBody(
              INIT_NAME,
              MTD_void,
              0,
              code -> code.aload(0).invokespecial(TWO_STEP, INIT_NAME, MTD_void).return_());
          type.withMethodBody(
              "copy", MethodTypeDesc.of(CD_Object, CD_Object, CD_int, COPIER), 0, this::twoSteps);
          type.withMethodBody("allocate", UNARY, 0, code -> allocate(code, NO_PARTS).areturn());
          type.withMethodBody("fill", FILL, 0, this::fill);
        });
  }

  /** For an object that is made from its parts. */
  ClassCopier partsFirst(Shape shape) {
    var init = MethodTypeDesc.of(CD_void, SHAPE);
    return define(
        ONE_STEP,
        type -> {
          type.withMethodBody(
              INIT_NAME,
              init,
              0,
              code -> code.aload(0).aload(1).invokespecial(ONE_STEP, INIT_NAME, init).return_());
          type.withMethodBody(
              "build",
              MethodTypeDesc.of(CD_Object, CD_Object, COPIER),
              0,
              code -> build(code, shape));
        },
        shape);
  }

  private ClassCopier define(
      ClassDesc parent, Consumer<ClassBuilder> methods, Object... arguments) {
    byte[] bytes = ClassFile.of().build(SELF, type -> methods.accept(type.withSuperclass(parent)));
    try {
      Class<?> compiled =
          LOOKUP.defineHiddenClassWithClassData(bytes, constants, true).lookupClass();
      return (ClassCopier) Fields.construct(compiled.getDeclaredConstructors()[0], arguments);
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  /** The inherited method again, so that the JIT sees only this class at its two calls. */
  private void twoSteps(CodeBuilder code) {
    int copier = code.parameterSlot(2);
    int copy = code.allocateLocal(TypeKind.REFERENCE);
    Label done = code.newLabel();
    code.aload(0).aload(ORIGINAL).invokevirtual(SELF, "allocate", UNARY).astore(copy);
    code.aload(copier).aload(0).iload(code.parameterSlot(1)).aload(copy);
    code.invokevirtual(
        COPIER, "descend", MethodTypeDesc.of(CD_boolean, TWO_STEP, CD_int, CD_Object));
    code.ifeq(done)
        .aload(0)
        .aload(ORIGINAL)
        .aload(copy)
        .aload(copier)
        .invokevirtual(SELF, "fill", FILL);
    code.aload(copier).invokevirtual(COPIER, "ascend", MTD_void);
    code.labelBinding(done).aload(copy).areturn();
  }

  /** Pushes a copy that has the settled fields, and the parts that are in local variables. */
  private CodeBuilder allocate(CodeBuilder code, int[] parts) {
    int copy = code.allocateLocal(TypeKind.REFERENCE);
    List<Field> given = parameters == null ? List.of() : parameters;
    if (parameters == null) {
      constant(code, constructor, CONSTRUCTOR).aconst_null();
      code.invokevirtual(
          CONSTRUCTOR, "newInstance", MethodTypeDesc.of(CD_Object, CD_Object.arrayType()));
    } else {
      invoke(
          code,
          () -> LOOKUP.unreflectConstructor(constructor),
          () -> given.forEach(field -> argument(code, field, parts)));
    }
    code.astore(copy);
    for (Field field : fields.all) {
      if (!given.contains(field) && (parts.length > 0 || !fields.open.contains(field))) {
        set(code, field, copy, () -> argument(code, field, parts));
      }
    }
    return code.aload(copy);
  }

  /** {@code copy.open = copier.copy(original.open); ...} */
  private void fill(CodeBuilder code) {
    for (Field field : fields.open) {
      set(code, field, code.parameterSlot(1), () -> copyOf(code, field, code.parameterSlot(2)));
    }
    code.return_();
  }

  /** Copies the open fields; returns a frozen original if none differs, or else a new object. */
  private void build(CodeBuilder code, Shape shape) {
    int[] parts = new int[fields.open.size()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = code.allocateLocal(TypeKind.REFERENCE);
      copyOf(code, fields.open.get(i), code.parameterSlot(1));
      code.astore(parts[i]);
    }
    if (shape.kind == Shape.Kind.FROZEN) {
      Label differs = code.newLabel();
      for (int i = 0; i < parts.length; i++) {
        get(code, fields.open.get(i), ORIGINAL);
        code.aload(parts[i]).if_acmpne(differs);
      }
      code.aload(ORIGINAL).areturn().labelBinding(differs);
    }
    allocate(code, parts);
    if (constructor.getDeclaringClass().isRecord()) {
      verify(code, parts);
    } else {
      code.areturn();
    }
  }

  /** Returns the copy, or retires this class copier unless it has exactly what it was given. */
  private void verify(CodeBuilder code, int[] parts) {
    int copy = code.allocateLocal(TypeKind.REFERENCE);
    code.astore(copy);
    Label changed = code.newLabel();
    for (Field field : fields.all) {
      get(code, field, copy);
      argument(code, field, parts);
      TypeKind kind = TypeKind.from(field.getType()).asLoadable();
      if (kind == TypeKind.REFERENCE) {
        code.if_acmpne(changed);
      } else {
        ClassDesc primitive = kind.upperBound();
        ClassDesc box =
            describe(
                switch (kind) {
                  case LONG -> Long.class;
                  case FLOAT -> Float.class;
                  case DOUBLE -> Double.class;
                  default -> Integer.class;
                });
        code.invokestatic(box, "compare", MethodTypeDesc.of(CD_int, primitive, primitive));
        code.ifne(changed);
      }
    }
    code.aload(copy).areturn().labelBinding(changed).aload(0);
    code.invokevirtual(ONE_STEP, "retire", MethodTypeDesc.of(describe(RuntimeException.class)));
    code.athrow();
  }

  private void argument(CodeBuilder code, Field field, int[] parts) {
    int part = fields.open.indexOf(field);
    if (part < 0) {
      get(code, field, ORIGINAL);
    } else if (parts.length == 0) {
      code.aconst_null();
    } else {
      code.aload(parts[part]);
    }
  }

  private void copyOf(CodeBuilder code, Field field, int copier) {
    code.aload(copier);
    get(code, field, ORIGINAL);
    Class<?> likely = likelyClass(field.getType());
    if (likely == null) {
      code.invokevirtual(COPIER, "copy", UNARY);
    } else {
      constant(code, likely, CD_Class);
      constant(code, shapes.apply(likely), SHAPE);
      code.invokevirtual(COPIER, "copy", UNARY.insertParameterTypes(1, CD_Class, SHAPE));
    }
  }

  private static @Nullable Class<?> likelyClass(Class<?> declared) {
    if (declared == List.class) {
      return ArrayList.class;
    }
    boolean concrete = declared.isArray() || !Modifier.isAbstract(declared.getModifiers());
    return concrete && declared != Object.class ? declared : null;
  }

  private void get(CodeBuilder code, Field field, int owner) {
    invoke(code, () -> fields.reader(field), () -> code.aload(owner));
  }

  private void set(CodeBuilder code, Field field, int owner, Runnable pushValue) {
    invoke(
        code,
        () -> LOOKUP.unreflectSetter(field),
        () -> {
          code.aload(owner);
          pushValue.run();
        });
  }

  private interface Finder {
    MethodHandle find() throws ReflectiveOperationException;
  }

  /** Calls a handle, with every reference type erased to {@code Object}. */
  private void invoke(CodeBuilder code, Finder finder, Runnable pushArguments) {
    MethodHandle handle;
    try {
      handle = finder.find();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the member was made accessible", e);
    }
    handle = handle.asType(handle.type().erase());
    constant(code, handle, CD_MethodHandle);
    pushArguments.run();
    code.invokevirtual(
        CD_MethodHandle, "invokeExact", handle.type().describeConstable().orElseThrow());
  }

  private CodeBuilder constant(CodeBuilder code, Object value, ClassDesc type) {
    constants.add(value);
    return code.ldc(
        DynamicConstantDesc.ofNamed(BSM_CLASS_DATA_AT, DEFAULT_NAME, type, constants.size() - 1));
  }

  private static ClassDesc describe(Class<?> type) {
    return ClassDesc.ofDescriptor(type.descriptorString());
  }
}
