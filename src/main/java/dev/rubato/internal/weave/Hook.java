package dev.rubato.internal.weave;

import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_Throwable;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;

/** The signatures of {@link Hooks}, for emitting calls. The leading operands are on the stack. */
@SuppressWarnings("ImmutableEnumChecker") // MethodTypeDesc is immutable, but not annotated so.
enum Hook {
  FIELD("field", CD_void, CD_Object, CD_Class, CD_int),
  STATIC_FIELD("staticField", CD_void, CD_Class, CD_int),
  ELEMENT("element", CD_void, CD_Object, CD_int, CD_Class, CD_int),
  ENTER("enter", CD_void, CD_Object, CD_Class, CD_int),
  EXIT("exit", CD_void, CD_Object, CD_Class, CD_int),
  CALL("call", CD_Object, CD_Object, CD_Object.arrayType(), CD_Class, CD_int),
  RETURNED("returned", CD_Object, CD_Object, CD_Class),
  THREW("threw", CD_Object, CD_Throwable, CD_Class),
  CONSTRUCTED("constructed", CD_void, ClassDesc.of("java.lang.Thread"), CD_Class),
  CREATED("created", CD_void, CD_Object, CD_Object, CD_Class, CD_int),
  LOOP("loop", CD_void, CD_Class, CD_int),
  STATELESS_LOOP("statelessLoop", CD_int, CD_int, CD_Class, CD_int),
  CAUGHT("caught", CD_void, CD_Class),
  INITIALIZE("initialize", CD_void, CD_String, CD_Class),
  INITIALIZING("initializing", CD_void, CD_Class),
  INITIALIZED("initialized", CD_void, CD_boolean, CD_Class),
  IDENTITY_HASH("identityHash", CD_int, CD_Class),
  DEFAULT_ARGUMENT("defaultArgument", CD_long, CD_Class, CD_int);

  private static final ClassDesc HOOKS = ClassDesc.of(Hooks.class.getName());

  private final String method;
  private final MethodTypeDesc type;

  Hook(String method, ClassDesc result, ClassDesc... parameters) {
    this.method = method;
    this.type = MethodTypeDesc.of(result, parameters);
  }

  void emit(CodeBuilder code, ClassDesc from) {
    code.ldc(from).invokestatic(HOOKS, method, type);
  }

  void emit(CodeBuilder code, ClassDesc from, int number) {
    code.ldc(from).loadConstant(number).invokestatic(HOOKS, method, type);
  }
}
