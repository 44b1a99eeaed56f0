package io.batchmill.cli.demo;

import io.batchmill.random.Seeds;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Makes up payments between accounts, the accounts' changing features, and verdicts that come
 * seconds after their payments. Each method takes the number of a millisecond since the demo's
 * start, and returns null if its topic has no record then.
 */
final class DemoPayments {
  static final int VERDICT_DELAY_MILLIS = 5_000;
  private static final int ACCOUNTS = 500;

  /** An odd number, so that the records still go to the partitions in turn. */
  private static final int MILLIS_PER_RECORD = 5;

  private DemoPayments() {}

  static @Nullable String payment(long millisecond) {
    if (millisecond % MILLIS_PER_RECORD != 0) {
      return null;
    }
    int payee = (payer(millisecond) + random("payee", millisecond).nextInt(1, ACCOUNTS)) % ACCOUNTS;
    return "{\"payer\":" + payer(millisecond) + ",\"payee\":" + payee + "}";
  }

  /** The accounts report in turn. Those of cheats are young. */
  static @Nullable String account(long millisecond) {
    if (millisecond % MILLIS_PER_RECORD != 0) {
      return null;
    }
    int account = (int) (millisecond / MILLIS_PER_RECORD % ACCOUNTS);
    int age = random("age", account).nextInt(isCheat(account) ? 60 : 2_000);
    return "{\"account\":"
        + account
        + ",\"age\":"
        + age
        + ",\"balance\":"
        + random("balance", millisecond).nextInt(10_000)
        + "}";
  }

  /** Takes the record's timestamp too, from which it works out that of the payment. */
  static @Nullable String verdict(long millisecond, long time) {
    long paid = millisecond - VERDICT_DELAY_MILLIS;
    if (paid < 0 || paid % MILLIS_PER_RECORD != 0) {
      return null;
    }
    return "{\"account\":"
        + payer(paid)
        + ",\"verdict\":\""
        + (isCheat(payer(paid)) ? "fraud" : "honest")
        + "\",\"paid_at\":"
        + (time - VERDICT_DELAY_MILLIS)
        + "}";
  }

  private static int payer(long millisecond) {
    return random("payer", millisecond).nextInt(ACCOUNTS);
  }

  private static boolean isCheat(int account) {
    return account % 10 == 0;
  }

  private static SplittableRandom random(String purpose, long number) {
    return new SplittableRandom(Seeds.derive(Seeds.derive(1, purpose), number));
  }
}
