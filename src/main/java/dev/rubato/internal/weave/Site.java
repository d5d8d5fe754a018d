package dev.rubato.internal.weave;

import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Field;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One woven instruction: what it does, to which member, and where it stands in the source. */
public final class Site {
  /** A fact that the weaver knows about an instruction. */
  public enum Trait {
    WRITE,
    VOLATILE,
    /** The field is marked as one whose races do no harm. */
    BENIGN,
    /** The static field belongs to an enum or interface, and so is never put back. */
    LASTING,
    /** A call of the form {@code super.method()}. */
    SUPER,
    /** Stands for a whole method that would have grown past the JVM's limit. */
    TOO_LARGE,
    /** The instruction is in a dependency, whose author may race on purpose. */
    LIBRARY,
    /** Stands for a use that a call may or may not make. */
    UNSURE
  }

  /** A field or method. Equal fields are the same object, so that they compare quickly. */
  public record Member(String owner, String name, String descriptor) {
    /** Stands for an element of any array. */
    public static final Member ELEMENT = new Member("", "[]", "");

    /** Returns the owner's name without its package or enclosing classes. */
    public String simpleOwner() {
      return simpleName(owner);
    }

    /** Returns the type of a method. */
    public MethodTypeDesc methodType() {
      return MethodTypeDesc.ofDescriptor(descriptor);
    }
  }

  /** What the probe has worked out about this site. Races on it must be harmless. */
  public @Nullable Object attachment;

  /** The field or method, under the class that declares it. */
  public final Member member;

  public final StackTraceElement location;

  /** The name of the variable that holds the receiver or monitor, if that is known. */
  public final @Nullable String variable;

  /** A hash that is the same in every JVM, and that moving the line does not change. */
  public final int fingerprint;

  /** A number that tells this site from those near it, and is the same in every JVM. */
  public final int key;

  private final EnumSet<Trait> traits = EnumSet.noneOf(Trait.class);
  private @Nullable Map<List<Object>, Site> standIns;

  Site(
      Member member,
      StackTraceElement location,
      Set<Trait> traits,
      @Nullable String variable,
      int key) {
    this.variable = variable;
    this.key = key;
    this.member = member;
    this.location = location;
    this.traits.addAll(traits);
    this.fingerprint = 31 * member.name().hashCode() + (is(Trait.WRITE) ? 1 : 0);
  }

  /** Returns a place for what is done to a field's value by code that is not woven. */
  public static Site at(Field field) {
    Member member = new Member(field.getDeclaringClass().getName(), field.getName(), "");
    StackTraceElement location = new StackTraceElement(member.owner(), member.name(), null, -1);
    return new Site(member, location, Set.of(), null, member.name().hashCode());
  }

  /** Strips a binary class name of its package, enclosing classes and local-class number. */
  public static String simpleName(String className) {
    String name = className.substring(className.lastIndexOf('.') + 1);
    String inner = name.substring(name.lastIndexOf('$') + 1).replaceFirst("^\\d+", "");
    return inner.isEmpty() ? name : inner;
  }

  /** Returns the one site at this place for something that the call here does by reflection. */
  public synchronized Site standingFor(Member other, Set<Trait> otherTraits) {
    if (standIns == null) {
      standIns = new HashMap<>();
    }
    return standIns.computeIfAbsent(
        List.of(other, otherTraits),
        _ -> {
          Site standIn = new Site(other, location, otherTraits, null, key);
          if (is(Trait.LIBRARY)) {
            standIn.traits.add(Trait.LIBRARY);
          }
          return standIn;
        });
  }

  public boolean is(Trait trait) {
    return traits.contains(trait);
  }

  /** Returns {@code File.java:line}. */
  @Override
  public String toString() {
    String file = location.getFileName();
    String where = file == null ? simpleName(location.getClassName()) : file;
    return location.getLineNumber() < 0 ? where : where + ":" + location.getLineNumber();
  }
}
