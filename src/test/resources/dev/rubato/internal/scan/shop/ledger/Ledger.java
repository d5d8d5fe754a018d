package ledger;

public final class Ledger {
  private static long balance;

  private Ledger() {}

  public static long post(long cents) {
    balance += cents;
    return balance;
  }
}
