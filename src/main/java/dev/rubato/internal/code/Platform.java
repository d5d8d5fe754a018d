package dev.rubato.internal.code;

import dev.rubato.function.Shareable;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The classes of the JDK and of Rubato, whose code is never read. */
public final class Platform {
  /** Found at run time, since a fat jar may have relocated it. It ends in a dot. */
  private static final String ROOT = Shareable.class.getPackageName().replace(".function", ".");

  private static final Set<String> PACKAGES =
      Set.of(",error,function,internal,sync,sharing,fiber,ractor,trace,race".split(",", -1));

  private static final ClassValue<Boolean> OURS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return isOurs(type);
        }
      };

  private Platform() {}

  public static boolean contains(Class<?> type) {
    return isJdk(type) || isRubato(type);
  }

  /** Also true for the JDK's tools, and for the proxies that it generates. */
  public static boolean isJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    String module = type.getModule().getName();
    return loader == null
        || loader == ClassLoader.getPlatformClassLoader()
        || (module != null && module.startsWith("jdk."))
        || Proxy.isProxyClass(type);
  }

  /** The class of Rubato's own loader, unless that is one of the JDK's. */
  static @Nullable Class<?> launcher() {
    ClassLoader loader = Platform.class.getClassLoader();
    return loader == null || isJdk(loader.getClass()) ? null : loader.getClass();
  }

  /** Tests share our packages, and a shaded jar shares our code source, so it takes both. */
  public static boolean isRubato(Class<?> type) {
    return OURS.get(type);
  }

  private static boolean isOurs(Class<?> type) {
    String name = type.getPackageName() + ".";
    return name.startsWith(ROOT)
        && PACKAGES.contains(name.substring(ROOT.length()).split("\\.", 2)[0])
        && type.getProtectionDomain() == Platform.class.getProtectionDomain();
  }
}
