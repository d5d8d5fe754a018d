package com.acme.shop;

import com.acme.pricing.Prices;
import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

final class OrderService {
  private static final Logger LOG = LoggerFactory.getLogger(OrderService.class);
  private static final Pattern LINE = Pattern.compile("(\\w+) x(\\d+)");
  private static final Set<String> CURRENCIES = Set.of("EUR", "USD");
  private static final BigDecimal HUNDRED = BigDecimal.valueOf(100);
  private static final char[] HEX = "0123456789abcdef".toCharArray();
  private static final LongAdder QUOTES = new LongAdder();
  private static final Comparator<Line> BY_ITEM = Comparator.comparing(Line::item);
  private static final ThreadLocal<StringBuilder> TEXT =
      ThreadLocal.withInitial(StringBuilder::new);
  private static final Policy POLICY = new Policy(List.of("no refunds"));
  private static final Map<String, String> CACHE = new HashMap<>();

  record Line(String item, int count) {}

  record Policy(List<String> terms) {}

  private final String currency;

  OrderService(String currency) {
    this.currency = currency;
  }

  String quote(String order) {
    Preconditions.checkArgument(CURRENCIES.contains(currency), "unknown currency %s", currency);
    List<Line> lines = new ArrayList<>();
    for (String text : Splitter.on(';').trimResults().split(order)) {
      Matcher matcher = LINE.matcher(text);
      if (matcher.matches()) {
        lines.add(new Line(matcher.group(1), Integer.parseInt(matcher.group(2))));
      }
    }
    lines.sort(BY_ITEM);
    long cents = lines.stream().mapToLong(OrderService::price).sum();
    assert cents >= 0;
    QUOTES.increment();
    LOG.debug("quoted {} at {}", lines, cents);
    LoggerFactory.getLogger("audit").debug("quote");
    BigDecimal total = BigDecimal.valueOf(cents).divide(HUNDRED, 2, RoundingMode.HALF_EVEN);
    char check = HEX[order.getBytes(StandardCharsets.UTF_8).length % HEX.length];
    return TEXT.get().append(total + " " + currency + " #" + check).toString();
  }

  private static long price(Line line) {
    long net = Prices.cents(line.item()) * line.count();
    return switch (Prices.tax(line.item())) {
      case NONE -> net;
      case FULL -> net + net * Prices.Tax.FULL.percent() / 100;
    };
  }

  String cachedQuote(String order) {
    return CACHE.computeIfAbsent(order, this::quote);
  }

  String policy() {
    return POLICY.terms().getFirst();
  }
}
