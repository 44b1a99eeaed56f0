package io.batchmill.jobs.jobfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.batchmill.operators.settings.SettingException;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobFileTest {
  @TempDir Path folder;

  private Map<String, String> load(String yaml, String... overrides) throws IOException {
    Path file = Files.writeString(folder.resolve("job.yaml"), yaml);
    return JobFile.load(file, List.of(overrides), Map.of("T", "a: [b, $1 ${T}")).flattened(",");
  }

  @Test
  void scalarsKeepTheirSpelling() throws IOException {
    assertThat(
            load("\uFEFFa: off\r\nb: 007\r\nc: 2024-01-05\r\nd: [1.10, 1_0]\r\ne: ~\r\nno: 1:30"))
        .isEqualTo(
            Map.of("a", "off", "b", "007", "c", "2024-01-05", "d", "1.10,1_0", "no", "1:30"));
  }

  @Test
  void variablesStayText() throws IOException {
    assertThat(load("# ${NO}\nin: {topic: ${T}, b: '$${T}'}\nc: ${NO}", "c=-${T}"))
        .isEqualTo(Map.of("in.topic", "a: [b, $1 ${T}", "in.b", "${T}", "c", "-a: [b, $1 ${T}"));
    assertThatThrownBy(() -> load("a: {b: ['${NO}']}"))
        .hasMessage("a.b: the environment variable NO is not set");
  }

  @Test
  void overridesReplaceOneValue() throws IOException {
    String yaml = "a: &base {x: 1, y: 2}\nb: *base\nc.d: {x: 3, <<: *base}";
    assertThat(load(yaml, "b.x=[5,5]", "c.d.y=::", "a.y=", "new.key=a=b"))
        .isEqualTo(
            Map.of(
                "a.x", "1", "b.x", "5,5", "b.y", "2", "c.d.x", "3", "c.d.y", "::", "new.key",
                "a=b"));
    assertThatThrownBy(() -> load(yaml, "a.x.z=1")).hasMessageContaining("'x' is no mapping");
    assertThatThrownBy(() -> load(yaml, "seed")).hasMessageContaining("dotted.path=value");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{parallelism.default: 2}", "{parallelism: {default: 2}}", ""})
  void flinkKeysKeepTheirDots(String flink) throws IOException {
    Path file = Files.writeString(folder.resolve("job.yaml"), "flink: " + flink);
    OptionReader settings =
        JobFile.load(file, List.of("flink.parallelism.default=3")).mapping("flink");
    assertThat(settings.keys()).containsExactly("parallelism.default");
    assertThat(settings.text("parallelism.default")).contains("3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `# nothing`                    | is empty
          - a                            | must be a mapping
          a: 1/a: hunter2                | line 2: the key 'a' appears twice
          kafka: {a.b: 1, a: {b: 2}}     | kafka.a.b: is set twice
          a: 1/b: hunter2: x             | line 2: not valid YAML
          a: 1/b: *hunter2               | line 2: not valid YAML
          a: !hunter2                    | line 1: a value that starts with !
          a: 1/b: "hunter2/c: 3          | line 2: not valid YAML; a quote
          a:/\tb: hunter2                | line 2: not valid YAML; indent with spaces
          a: 1/---/b: 2                  | one document
          a: &a [*a]                     | aliases repeat
          """)
  void errorsAreOneLineAndEchoNoValue(String yaml, String message) {
    assertThatThrownBy(() -> load(yaml.replace('/', '\n')))
        .isInstanceOf(SettingException.class)
        .hasMessageContaining(message)
        .hasMessageNotContainingAny("hunter2", "\n");
  }

  @Test
  void aMissingFileIsNamed() {
    assertThatThrownBy(() -> JobFile.load(folder.resolve("no.yaml"), List.of()))
        .hasMessage("there is no job file " + folder.resolve("no.yaml"));
  }
}
