package dev.rubato.internal.explore.model;

import static dev.rubato.internal.weave.Probe.PROCEED;

import dev.rubato.internal.explore.run.Cell;
import dev.rubato.internal.explore.run.Heap;
import dev.rubato.internal.weave.NameSet;
import dev.rubato.internal.weave.Site.Member;
import java.lang.constant.ClassDesc;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Var handles and field updaters, which use the same cells as the plain accesses beside them. */
final class HandleModel implements Model {
  private static final NameSet QUERIES =
      NameSet.of(
          """
          varType coordinateTypes accessModeType toString hashCode equals describeConstable
          isAccessModeSupported toMethodHandle withInvokeBehavior withInvokeExactBehavior
          hasInvokeExactBehavior
          """);

  /** What a handle points at: a field, or the elements of arrays, or something unknown. */
  private record Target(@Nullable Member field, boolean isStatic, boolean isElement) {
    static final Target UNKNOWN = new Target(null, false, false);
  }

  private final boolean isQuery;
  private final AtomicAccess access;

  HandleModel(Member method) {
    isQuery = QUERIES.contains(method.name());
    boolean isUpdater = method.owner().endsWith("FieldUpdater");
    access = new AtomicAccess(method, isUpdater ? AccessOrder.VOLATILE : AccessOrder.PLAIN);
  }

  static Object onNewUpdater(Call call) {
    return onNewHandle(call, call.arguments.length - 1, false);
  }

  /** A handle cannot describe a field that it was told to find in a subclass of its declarer. */
  static Object onLookup(Call call) {
    return onNewHandle(call, 1, call.name().contains("Static"));
  }

  private static Object onNewHandle(Call call, int nameIndex, boolean isStatic) {
    return call.observe(
        handle -> {
          String owner = call.argument(0, Class.class).getName();
          Member field = call.run.code.weaver.field(owner, call.argument(nameIndex, String.class));
          call.run.heap.of(handle).state = new Target(field, isStatic, false);
        });
  }

  @Override
  public Object apply(Call call) {
    if (isQuery) {
      return PROCEED;
    }
    Target target = call.run.heap.of(call.receiver()).state(Target.class, () -> describe(call));
    Object holder = target.isStatic || call.arguments.length == 0 ? null : call.arguments[0];
    Cell cell = cellOf(call, target);
    if (access.writes() && holder != null) {
      call.run.code.noteWrite(holder);
    }
    if (cell == null) {
      call.stepAlone();
      return access.make(call, call.run.heap.anywhere, null, null);
    }
    call.step(cell);
    return access.make(call, cell, target.isElement ? Member.ELEMENT : target.field, holder);
  }

  private static @Nullable Cell cellOf(Call call, Target target) {
    Heap heap = call.run.heap;
    if (target.isStatic && target.field != null) {
      return heap.cellFor(target.field);
    }
    Object holder = call.arguments.length == 0 ? null : call.arguments[0];
    if (holder != null && target.field != null) {
      return heap.of(holder).field(target.field);
    }
    return holder != null && target.isElement && call.arguments[1] instanceof Integer index
        ? heap.of(holder).element(index)
        : null;
  }

  private static Target describe(Call call) {
    if (!(call.receiver instanceof VarHandle handle)) {
      return Target.UNKNOWN;
    }
    List<Class<?>> coordinates = handle.coordinateTypes();
    if (coordinates.size() == 2 && coordinates.getFirst().getComponentType() == handle.varType()) {
      return new Target(null, false, true);
    }
    VarHandle.VarHandleDesc description;
    try {
      description = coordinates.size() < 2 ? handle.describeConstable().orElse(null) : null;
    } catch (InternalError inherited) {
      return Target.UNKNOWN;
    }
    if (description == null
        || !(description.bootstrapArgsList().getFirst() instanceof ClassDesc owner)) {
      return Target.UNKNOWN;
    }
    String descriptor = owner.descriptorString();
    String className = descriptor.substring(1, descriptor.length() - 1).replace('/', '.');
    Member field = call.run.code.weaver.field(className, description.constantName());
    return new Target(field, coordinates.isEmpty(), false);
  }
}
