package dev.rubato.examples.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;

/** The real PostgreSQL and Redis. A test that needs one has this tag, and fails without it. */
final class Services {
  static final String TAG = "services";

  private Services() {}

  static String postgres() {
    return address("RUBATO_POSTGRES");
  }

  static URI redis() {
    return URI.create(address("RUBATO_REDIS"));
  }

  private static String address(String variable) {
    String address = System.getenv(variable);
    assertThat(address)
        .withFailMessage(
            "%s is not set. Run `bash .ci/with-services mvn -f examples test`, or leave these tests"
                + " out with -DexcludedGroups=%s.",
            variable, TAG)
        .isNotNull();
    return address;
  }
}
