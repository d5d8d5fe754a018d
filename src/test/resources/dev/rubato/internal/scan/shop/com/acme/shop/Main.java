package com.acme.shop;

import com.acme.pricing.Prices;
import dev.rubato.error.IsolationException;
import dev.rubato.internal.scan.Bodies;
import java.io.Serializable;
import java.util.concurrent.Callable;
import ledger.Ledger;

/** Checks a few bodies, runs those that pass, and prints one line for each. */
public final class Main {
  interface Body extends Callable<Object>, Serializable {}

  public static void main(String[] args) throws Exception {
    OrderService orders = new OrderService("EUR");
    run("quote", () -> orders.quote("tea x3; cake x1"));
    run("cache", () -> orders.cachedQuote("tea x3"));
    run("module", Prices::startSale);
    run("plain", () -> Ledger.post(1));
    run("policy", orders::policy);
  }

  private static void run(String name, Body body) throws Exception {
    try {
      Bodies.check(body, "it", "");
      System.out.println(name + ": " + body.call());
    } catch (IsolationException e) {
      System.out.println(name + ": " + e.getMessage().lines().findFirst().orElseThrow());
      e.getMessage().lines().filter(line -> line.contains("opens")).forEach(System.out::println);
    }
  }
}
