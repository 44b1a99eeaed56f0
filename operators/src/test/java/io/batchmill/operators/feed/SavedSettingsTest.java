package io.batchmill.operators.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.feed.FeedOptions;
import io.batchmill.feed.FeedSettings;
import io.batchmill.graph.GraphOptions;
import io.batchmill.options.OptionReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class SavedSettingsTest {
  private static void readKeysOfALaterRelease(OptionReader options) {
    options.integer("depth", 3, 0, 9);
    options.flag("fast", false);
    options.text("remark");
    FeedOptions.millisOrForever(options, "patience");
  }

  private static SavedSettings saved(Map<String, ?> keys, Consumer<OptionReader> first) {
    OptionReader options = new OptionReader(keys);
    first.accept(options);
    FeedSettings settings = FeedOptions.read("g", options, options, false);
    GraphOptions.read(settings, options);
    return SavedSettings.of(settings, options);
  }

  private static void resume(SavedSettings before, SavedSettings after) throws IOException {
    ByteArrayOutputStream state = new ByteArrayOutputStream();
    before.write(state, false);
    after.checkAgainst(new ByteArrayInputStream(state.toByteArray()));
  }

  @Test
  void aKeyThatTheStateLacksMustHaveItsDefault() {
    SavedSettings before = saved(Map.of(), options -> {});
    assertThatCode(
            () ->
                resume(
                    before,
                    saved(
                        Map.of("depth", 3, "fast", "no"),
                        SavedSettingsTest::readKeysOfALaterRelease)))
        .doesNotThrowAnyException();
    Map.of("depth", "4", "fast", "true", "remark", "x", "patience", "0 s")
        .forEach(
            (key, value) ->
                assertThatThrownBy(
                        () ->
                            resume(
                                before,
                                saved(
                                    Map.of(key, value),
                                    SavedSettingsTest::readKeysOfALaterRelease)))
                    .hasMessageStartingWith("feeds.g." + key + ": differs from the state"));
  }

  @Test
  void theWordingOfTheManualChangesNothing() {
    Map<String, ?> keys =
        Map.of("retention", "forever", "relations", "discovered", "input", Map.of());
    SavedSettings reworded =
        saved(
            keys,
            options -> {
              for (String key : keys.keySet()) {
                options.describe(key, "Other words", "More words");
              }
            });
    assertThat(reworded).isEqualTo(saved(keys, options -> {}));
    assertThat(reworded.values()).containsEntry("retention", "").containsEntry("relations", "");
  }
}
