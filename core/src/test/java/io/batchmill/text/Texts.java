package io.batchmill.text;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.batch.Safetensors;
import io.batchmill.input.Fields;
import io.batchmill.input.TextFields;
import io.batchmill.testing.InMemoryFeed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds text feeds and records, and reads batches back as a trainer would. */
final class Texts {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Texts() {}

  /** Takes keys and values in turn. */
  static Map<String, Object> keys(Object... pairs) {
    Map<String, Object> keys = new HashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      keys.put((String) pairs[i], pairs[i + 1]);
    }
    return keys;
  }

  static InMemoryFeed feed(Object... pairs) {
    return feed(keys(pairs));
  }

  static InMemoryFeed feed(Map<String, Object> keys) {
    TextFeed feed = InMemoryFeed.read(keys, TextOptions::read);
    return new InMemoryFeed(feed, new TextEncoder(feed));
  }

  static Fields text(String line) {
    return new TextFields(Map.of("text", line));
  }

  /** A record whose values are strings or lists. */
  static Fields record(Map<String, ?> values) {
    return new Fields() {
      @Override
      public String text(String field) {
        return values.get(field) instanceof String text && !text.isEmpty() ? text : null;
      }

      @Override
      public String json(String field) {
        return values.containsKey(field) ? JSON.valueToTree(values.get(field)).toString() : null;
      }

      @Override
      public List<String> list(String field) {
        return values.get(field) instanceof List<?> list
            ? list.stream().map(String::valueOf).toList()
            : null;
      }
    };
  }

  static List<Safetensors> run(InMemoryFeed feed, String... lines) {
    for (String line : lines) {
      feed.add(0, text(line));
    }
    return feed.finish();
  }

  /** A tensor as [batch][time], in either layout. */
  static long[][] rows(Safetensors batch, String tensor) {
    boolean timeFirst = batch.metadata("layout").equals("TN");
    int[] shape = batch.tensor(tensor).shape();
    long[] values = batch.tensor(tensor).longs();
    long[][] rows = new long[shape[timeFirst ? 1 : 0]][shape[timeFirst ? 0 : 1]];
    for (int i = 0; i < values.length; i++) {
      rows[timeFirst ? i % shape[1] : i / shape[1]][timeFirst ? i / shape[1] : i % shape[1]] =
          values[i];
    }
    return rows;
  }

  /** A tensor's values where the mask is set, cut at the rows' ends or else by cu_seqlens. */
  static List<List<Long>> sentences(Safetensors batch, String tensor) {
    long[][] values = rows(batch, tensor);
    long[][] mask = rows(batch, "attention_mask");
    List<Long> flat = new ArrayList<>();
    long[] ends = new long[mask.length + 1];
    for (int row = 0; row < mask.length; row++) {
      Arrays.stream(values[row]).limit(Arrays.stream(mask[row]).sum()).forEach(flat::add);
      ends[row + 1] = flat.size();
    }
    if (batch.tensors().containsKey("cu_seqlens")) {
      ends = batch.tensor("cu_seqlens").longs();
    }
    List<List<Long>> sentences = new ArrayList<>();
    for (int i = 1; i < ends.length; i++) {
      sentences.add(flat.subList((int) ends[i - 1], (int) ends[i]));
    }
    return sentences;
  }

  static List<List<Long>> sentences(List<Safetensors> batches) {
    return batches.stream().flatMap(batch -> sentences(batch, "input_ids").stream()).toList();
  }

  static List<Long> ids(long... ids) {
    return Arrays.stream(ids).boxed().toList();
  }
}
