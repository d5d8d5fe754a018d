package dev.rubato.libraries;

import java.text.SimpleDateFormat;
import java.util.Locale;

/** The application that the libraries work for. */
public final class Fixtures {
  static final String ADA_JSON = "{\"age\":36,\"name\":\"Ada\"}";
  static final Person ADA = new Person(36, "Ada");

  /** How a refusal names the mistake in {@link #year}. */
  static final String FORMATTER = "Fixtures.YEAR";

  @SuppressWarnings("DateFormatConstant")
  private static final SimpleDateFormat YEAR = new SimpleDateFormat("yyyy", Locale.US);

  private Fixtures() {}

  /** The usual mistake: a static formatter, which no two Ractors may use. */
  static String year() {
    return YEAR.format(0L);
  }

  public record Person(int age, String name) {}

  /** A mutable bean. */
  public static class Customer {
    private String name = "Ada";

    public String getName() {
      return name;
    }

    public void setName(String name) {
      this.name = name;
    }
  }

  /** A bean whose accessors make the mistake. Only reflection calls them. */
  public static class Invoice {
    public String getName() {
      return year();
    }

    public void setName(String name) {
      year();
    }
  }
}
