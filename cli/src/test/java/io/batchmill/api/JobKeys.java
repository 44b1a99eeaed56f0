package io.batchmill.api;

import io.batchmill.options.DeclaredOption.Description;
import java.util.Map;
import java.util.regex.Pattern;

/** Lists the job file's keys, with the words that they take and their literal defaults. */
final class JobKeys {
  private static final Pattern WORD = Pattern.compile("`([\\w-]+)`");
  private static final Pattern LITERAL = Pattern.compile("`[^`]+`|-?\\d+");

  private JobKeys() {}

  static void list(Listing listing) {
    OptionDocs docs = new OptionDocs();
    add("job file", docs.ofJob(), listing);
    OptionDocs.KINDS.forEach(kind -> add(kind + " feed", docs.ofFeed(kind), listing));
  }

  private static void add(String owner, Map<String, Description> options, Listing listing) {
    options.forEach(
        (key, description) -> {
          listing.offers(owner, key);
          WORD.matcher(description.takes())
              .results()
              .forEach(word -> listing.offers(owner, key + " takes " + word.group(1)));
          if (LITERAL.matcher(description.defaultValue()).matches()) {
            listing.offers(
                owner, key + " defaults to " + description.defaultValue().replace("`", ""));
          }
        });
  }
}
