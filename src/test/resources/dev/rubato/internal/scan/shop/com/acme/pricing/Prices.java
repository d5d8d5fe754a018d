package com.acme.pricing;

import java.util.HashMap;
import java.util.Map;

public final class Prices {
  public enum Tax {
    NONE(0),
    FULL(20);

    private final int percent;

    Tax(int percent) {
      this.percent = percent;
    }

    public int percent() {
      return percent;
    }
  }

  private static final Map<String, Long> CENTS = Map.of("tea", 250L, "cake", 400L);
  private static final Map<String, Tax> TAXES = new HashMap<>();
  private static boolean sale;

  static {
    TAXES.put("cake", Tax.FULL);
  }

  private Prices() {}

  public static long cents(String item) {
    return CENTS.get(item);
  }

  public static Tax tax(String item) {
    return TAXES.getOrDefault(item, Tax.NONE);
  }

  public static boolean startSale() {
    sale = true;
    return sale;
  }
}
