package io.batchmill.api;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.batchmill.PublicApi;
import io.batchmill.cli.BatchmillCommand;
import io.batchmill.jobs.job.ClusterRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;
import picocli.CommandLine;

/**
 * Compares the marked types, the commands and the job file's keys with the listing of the first
 * release and with what was added since. {@code -Dwrite.docs} records additions.
 */
class PublicApiTest {
  private static final Path RELEASED =
      Path.of("../jobs/src/test/resources/format-1/public-api.txt");
  private static final Path ADDED = Path.of("src/test/resources/public-api-additions.txt");

  private static final Listing today = new Listing();
  private static JavaApi types;

  @BeforeAll
  static void list() {
    Map<Class<?>, List<String>> marked =
        ReflectionSupport.streamAllClassesInPackage(
                "io.batchmill", type -> type.isAnnotationPresent(PublicApi.class), name -> true)
            .collect(
                toMap(type -> type, type -> List.of(type.getAnnotation(PublicApi.class).only())));
    types = new JavaApi(marked, today);
    Commands.list("batchmill", new CommandLine(BatchmillCommand.class), today);
    Commands.list("batchmill-cluster.jar", new CommandLine(ClusterRun.class), today);
    JobKeys.list(today);
  }

  @Test
  void programsCommandsAndJobFilesOfEarlierReleasesStillWork() throws IOException {
    // By itself too, so that recording a new requirement does not excuse it.
    assertThat(today.breaksOf(Files.readAllLines(RELEASED))).isEmpty();
    assertThat(today.breaksOf(recorded())).isEmpty();
  }

  @Test
  void additionsAreRecorded() throws IOException {
    if (System.getProperty("write.docs") != null && today.breaksOf(recorded()).isEmpty()) {
      Files.write(ADDED, today.additionsTo(recorded()), StandardOpenOption.APPEND);
    }
    String missing = String.join("\n", today.additionsTo(recorded()));
    assertThat(missing)
        .withFailMessage(() -> "Append to " + ADDED + ", as -Dwrite.docs does:\n" + missing)
        .isEmpty();
  }

  @Test
  void theTypesInPublicSignaturesAreMarked() {
    assertThat(types.unmarked()).isEmpty();
  }

  private static List<String> recorded() throws IOException {
    List<String> lines = new ArrayList<>(Files.readAllLines(RELEASED));
    lines.addAll(Files.readAllLines(ADDED));
    return lines;
  }
}
