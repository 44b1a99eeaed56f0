package io.batchmill.operators.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.feed.FeedSettings;
import io.batchmill.operators.graph.GraphKeys;
import io.batchmill.operators.settings.Section;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class SavedSettingsTest {
  private static void readLaterKeys(Section section) {
    section.integer("depth", 3, 0, 9);
    section.flag("fast", false);
    section.text("remark");
    FeedKeys.millisOrForever(section, "patience");
  }

  private static SavedSettings saved(Map<String, ?> keys, Consumer<Section> first) {
    Section section = new Section(keys);
    first.accept(section);
    FeedSettings settings = FeedKeys.read("g", section, section, false);
    GraphKeys.read(settings, section);
    return SavedSettings.of(settings, section);
  }

  private static void resume(SavedSettings before, SavedSettings after) throws IOException {
    ByteArrayOutputStream state = new ByteArrayOutputStream();
    before.write(state, false);
    after.checkAgainst(new ByteArrayInputStream(state.toByteArray()));
  }

  @Test
  void aKeyThatTheStateLacksMustHaveItsDefault() {
    SavedSettings before = saved(Map.of(), section -> {});
    assertThatCode(
            () ->
                resume(
                    before,
                    saved(Map.of("depth", 3, "fast", "no"), SavedSettingsTest::readLaterKeys)))
        .doesNotThrowAnyException();
    Map.of("depth", "4", "fast", "true", "remark", "x", "patience", "0 s")
        .forEach(
            (key, value) ->
                assertThatThrownBy(
                        () ->
                            resume(
                                before,
                                saved(Map.of(key, value), SavedSettingsTest::readLaterKeys)))
                    .hasMessageStartingWith("feeds.g." + key + ": differs from the state"));
  }

  @Test
  void theWordingOfTheManualChangesNothing() {
    Map<String, ?> keys =
        Map.of("retention", "forever", "relations", "discovered", "input", Map.of());
    SavedSettings reworded =
        saved(
            keys,
            section -> {
              for (String key : keys.keySet()) {
                section.explain(key, "Other words", "More words");
              }
            });
    assertThat(reworded).isEqualTo(saved(keys, section -> {}));
    assertThat(reworded.values()).containsEntry("retention", "").containsEntry("relations", "");
  }
}
