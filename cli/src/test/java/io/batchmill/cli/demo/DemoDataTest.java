package io.batchmill.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DemoDataTest {
  @Test
  void theSeedFixesTheRecords() {
    for (LongFunction<Stream<String>> data :
        List.<LongFunction<Stream<String>>>of(DemoData::edges, DemoData::sentences)) {
      assertThat(data.apply(1).limit(50).toList())
          .isEqualTo(data.apply(1).limit(50).toList())
          .isNotEqualTo(data.apply(2).limit(50).toList());
    }
  }

  @Test
  void nineEdgesInTenStayInTheirCommunity() throws IOException {
    ObjectMapper json = new ObjectMapper();
    int inside = 0;
    for (String line : DemoData.edges(7).limit(10_000).toList()) {
      JsonNode edge = json.readTree(line);
      int src = edge.get("src").intValue();
      int dst = edge.get("dst").intValue();
      assertThat(dst).isNotEqualTo(src).isBetween(0, 1999);
      inside += src / 100 == dst / 100 ? 1 : 0;
    }
    assertThat(inside).isBetween(8_800, 9_200);
  }

  @Test
  void sentencesHaveEveryLengthFromThreeToThirty() {
    assertThat(
            DemoData.sentences(7).limit(10_000).map(s -> s.split(" ").length).distinct().sorted())
        .containsExactlyElementsOf(IntStream.rangeClosed(3, 30).boxed().toList());
  }
}
