package io.batchmill.cli.inspect;

import io.batchmill.batch.Safetensors;
import io.batchmill.connectors.reader.BatchReader;
import java.util.List;

/** Gives access to all that one feed has published, in a folder or in Kafka. */
public interface FeedContents {
  /** The folders or topics that hold batches, one per split. */
  List<String> locations();

  /** Reads the batches that are left there: the oldest may have expired or been deleted. */
  BatchReader open(String location);

  /** The dictionary, with the entries that this batch needs. */
  DictionaryKeys dictionary(Safetensors batch);

  /** What is known of the input records, in a line. */
  String describeCounts();
}
