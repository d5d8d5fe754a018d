package dev.rubato.embedding;

import dev.rubato.testing.ChildJvm;
import dev.rubato.testing.SlowMachine;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** Runs each test of a class in a JVM of its own, which must print no error. */
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(InFreshJvm.Launcher.class)
@interface InFreshJvm {
  /** The JVM's flags, separated by spaces. Given several sets, each test runs under each. */
  String[] value() default "";

  final class Launcher implements InvocationInterceptor {
    @Override
    public void interceptTestMethod(
        Invocation<Void> invocation,
        ReflectiveInvocationContext<Method> call,
        ExtensionContext context)
        throws Exception {
      invocation.skip();
      Class<?> type = call.getTargetClass();
      String test = "-Dtest=" + type.getName() + "#" + call.getExecutable().getName();
      for (String flags : type.getAnnotation(InFreshJvm.class).value()) {
        String[] all = (test + " " + flags).split(" ");
        System.out.print(ChildJvm.run(Launcher.class, all).cleanOutput().indent(0));
      }
    }

    public static void main(String[] args) throws Exception {
      SlowMachine.expectDelays();
      String[] test = System.getProperty("test").split("#", 2);
      Class<?> type = Class.forName(test[0]);
      try {
        type.getDeclaredMethod(test[1]).invoke(type.getDeclaredConstructor().newInstance());
      } catch (InvocationTargetException e) {
        e.getCause().printStackTrace();
        System.exit(1);
      }
    }
  }
}
