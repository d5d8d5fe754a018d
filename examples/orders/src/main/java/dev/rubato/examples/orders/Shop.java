package dev.rubato.examples.orders;

import static org.springframework.http.HttpStatus.ACCEPTED;
import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;

import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The HTTP interface. */
@RestController
record Shop(Carts carts, Payments payments, Ledger ledger) {
  @PostMapping("/carts/{cart}")
  CompletableFuture<Long> add(@PathVariable String cart, @RequestParam int cents) {
    if (cents <= 0) {
      throw new ResponseStatusException(BAD_REQUEST, "cents must be positive");
    }
    return carts.add(cart, cents);
  }

  @GetMapping("/carts/{cart}")
  CompletableFuture<Long> total(@PathVariable String cart) {
    return carts.total(cart);
  }

  @PostMapping("/carts/{cart}/checkout")
  @ResponseStatus(ACCEPTED)
  Order checkOut(@PathVariable String cart) throws InterruptedException {
    long cents = carts.take(cart);
    if (cents == 0) {
      throw new ResponseStatusException(CONFLICT, "the cart is empty, expired or checked out");
    }
    return payments.accept(cart, cents);
  }

  @GetMapping("/orders/{id}")
  ResponseEntity<Order> order(@PathVariable UUID id) {
    return ResponseEntity.of(ledger.find(id));
  }
}
