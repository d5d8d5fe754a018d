package dev.rubato.internal.code;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlowTest {
  private static final Set<Opcode> TAKE_A_REFERENCE =
      Set.of(
          Opcode.ARETURN,
          Opcode.GETFIELD,
          Opcode.PUTFIELD,
          Opcode.INVOKEVIRTUAL,
          Opcode.IASTORE,
          Opcode.LASTORE,
          Opcode.AALOAD);

  /** One wrong stack effect would shift a number into a slot where the verifier saw a reference. */
  @ParameterizedTest
  @ValueSource(
      classes = {
        Arrays.class, BigDecimal.class, BigInteger.class, ConcurrentHashMap.class,
        ForkJoinPool.class, Math.class, Pattern.class, String.class
      })
  void agreesWithTheVerifierOnWhereTheReferencesAre(Class<?> type) {
    assertThat(ClassCode.read(type).instructions())
        .filteredOn(each -> TAKE_A_REFERENCE.contains(each.instruction().opcode()))
        .isNotEmpty()
        .allSatisfy(
            each ->
                assertThat(each.operand(0).values())
                    .as(() -> each.code().describe(each.index()))
                    .isNotEmpty()
                    .allMatch(value -> kind(value) == TypeKind.REFERENCE));
  }

  private static TypeKind kind(Value value) {
    return switch (value.instruction()) {
      case ConstantInstruction constant -> constant.typeKind();
      case ArrayLoadInstruction load -> load.typeKind();
      case OperatorInstruction operator -> operator.typeKind();
      case ConvertInstruction convert -> convert.toType();
      case FieldInstruction field -> TypeKind.from(field.typeSymbol());
      case InvokeInstruction call -> TypeKind.from(call.typeSymbol().returnType());
      case null, default -> TypeKind.REFERENCE;
    };
  }
}
