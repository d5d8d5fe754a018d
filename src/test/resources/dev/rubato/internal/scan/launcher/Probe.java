package com.acme;

import dev.rubato.internal.code.Application;
import dev.rubato.internal.code.Origin;
import java.util.Set;

/** Prints what Rubato makes of the launcher. */
public final class Probe {
  public static void main(String[] args) {
    Class<?> launcher = Probe.class.getClassLoader().getClass();
    Application.include(Probe.class);
    System.out.printf(
        "application: %s, library: %s, services: %s%n",
        Application.around(Set.of(Probe.class)).contains(launcher),
        Application.isLibrary(launcher),
        Origin.of(Probe.class).services());
  }
}
