package dev.rubato.internal.engine.support;

import jdk.jfr.FlightRecorder;

/** Keeps {@link FlightEvents} from being loaded until the JDK Flight Recorder is in use. */
public final class Flight {
  private static final boolean AVAILABLE = isAvailable();

  private Flight() {}

  private static boolean isAvailable() {
    try {
      var _ = FlightRecorder.isInitialized();
      return true;
    } catch (LinkageError notInThisRuntime) {
      return false;
    }
  }

  /** Whether there has ever been a recording. */
  public static boolean isOn() {
    return AVAILABLE && FlightRecorder.isInitialized();
  }
}
