package dev.rubato.internal.weave;

import dev.rubato.internal.weave.Site.Member;
import java.lang.classfile.FieldModel;
import java.lang.classfile.MethodModel;
import java.lang.constant.ClassDesc;
import java.lang.reflect.AccessFlag;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Weaves the classes of one class loader, each once, and numbers the sites in them. Any number of
 * {@link WeavingLoader}s can share it, from any threads.
 */
public final class Weaver {
  /** Starts the name of every member that weaving adds. */
  public static final String PREFIX = "rubato$";

  /** Which code is woven, and which calls out of it the probe sees. */
  public interface Policy {
    /** Tells whether to weave the class with this binary name. */
    boolean weaves(String className);

    /** Tells whether the probe sees calls of this method or constructor of an unwoven class. */
    boolean watches(Member method);

    /** Tells whether {@code new C()} becomes {@code new C(long)}, with a value from the probe. */
    boolean takesDefaultArgument(String className);

    /** Returns, by class name, the subclasses with the same constructors to use instead. */
    Map<String, Class<?>> substitutes();
  }

  public final ClassEvidence evidence;

  /** The loader of the original classes. */
  final ClassLoader source;

  final Policy policy;
  final ClassIndex index;
  private final Map<String, byte[]> classFiles = new HashMap<>();
  private final Map<FieldModel, Member> members = new HashMap<>();
  private final Map<List<Object>, Site> unhooked = new HashMap<>();

  /** Written again after each new element, which publishes it to readers that take no lock. */
  private volatile Site[] sites = new Site[256];

  private int siteCount;

  public Weaver(ClassLoader source, Policy policy) {
    this.source = source;
    this.policy = policy;
    this.index = new ClassIndex(source, policy::weaves);
    this.evidence = new ClassEvidence(this);
  }

  /** Tells whether the class is selected and has a class file to weave. */
  public synchronized boolean weaves(String className) {
    return index.isWoven(className);
  }

  /** Tells whether the probe sees calls of a method, which then lies outside woven code. */
  public synchronized boolean watches(Member method) {
    return policy.watches(method) && !index.isWoven(method.owner());
  }

  /** Returns the class whose code runs when the method is called on an instance of another. */
  public synchronized String implementerOf(String className, Member method) {
    MethodModel found = index.method(className, method.name(), method.descriptor());
    return found == null ? "java.lang.Object" : ClassIndex.ownerOf(found);
  }

  /** Returns the member by which sites know a field, or null if there is no such field. */
  public synchronized @Nullable Member field(String className, String name) {
    FieldModel field = index.field(className, name);
    return field == null ? null : member(field);
  }

  /**
   * Returns a site for the use that a call makes of a field, or null if woven code would have none.
   */
  public synchronized @Nullable Site access(Site call, Field used, boolean writes) {
    return access(call, new Member(used.getDeclaringClass().getName(), used.getName(), ""), writes);
  }

  /** As for a reflected field, and for an element if the member's name is {@code []}. */
  public synchronized @Nullable Site access(Site call, Member used, boolean writes) {
    if (used.name().equals("[]")) {
      return call.standingFor(used, writes ? Set.of(Site.Trait.WRITE) : Set.of());
    }
    FieldModel field = index.field(used.owner(), used.name());
    return field == null || field.flags().has(AccessFlag.FINAL)
        ? null
        : call.standingFor(member(field), CodeWeaver.traitsOf(field, writes));
  }

  /** Returns the one site for a call that has no hook, and was noticed in some other way. */
  public synchronized Site siteOf(Member method, StackTraceElement location) {
    return unhooked.computeIfAbsent(
        List.of(method, location),
        _ -> new Site(method, location, Set.of(), null, method.name().hashCode()));
  }

  /** Returns a class whose initialiser needs that of an enum or interface which needs it. */
  public synchronized @Nullable String initializerPartnerOf(String className) {
    return InitializerGraph.partnerOf(index, className);
  }

  synchronized boolean isResettable(String className) {
    return Statics.isResettable(Objects.requireNonNull(index.find(className)));
  }

  synchronized byte[] classFile(String className) {
    return classFiles.computeIfAbsent(
        className, _ -> ClassWeaver.weave(this, Objects.requireNonNull(index.find(className))));
  }

  Site site(int number) {
    return sites[number];
  }

  // The rest is for the weaving of a class, which holds the lock.

  ClassDesc substitute(ClassDesc type) {
    Class<?> substitute = policy.substitutes().get(ClassIndex.nameOf(type));
    return substitute == null ? type : ClassDesc.of(substitute.getName());
  }

  Member member(FieldModel field) {
    return members.computeIfAbsent(
        field,
        _ ->
            new Member(
                ClassIndex.ownerOf(field),
                field.fieldName().stringValue(),
                field.fieldType().stringValue()));
  }

  int number(Site site) {
    Site[] all = siteCount < sites.length ? sites : Arrays.copyOf(sites, 2 * siteCount);
    all[siteCount] = site;
    sites = all;
    return siteCount++;
  }
}
