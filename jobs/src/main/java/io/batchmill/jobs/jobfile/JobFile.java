package io.batchmill.jobs.jobfile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.batchmill.operators.settings.SettingException;
import io.batchmill.options.OptionReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loads a job file, with its overrides and environment variables. */
public final class JobFile {
  private static final int MAX_FILE_BYTES = 1 << 20;

  /** Other systems' settings, whose keys have dots of their own. */
  private static final List<String> PASS_THROUGH_KEYS = List.of("kafka", "flink");

  private JobFile() {}

  /** Each override is {@code dotted.path=value}. Throws a SettingException for anything wrong. */
  public static OptionReader load(Path file, List<String> overrides) {
    return load(file, overrides, System.getenv());
  }

  public static OptionReader load(
      Path file, List<String> overrides, Map<String, String> environment) {
    Object document = YamlText.parse(file.toString(), read(file));
    if (!(document instanceof Map<?, ?> top)) {
      throw new SettingException(
          file + (document == null ? " is empty" : " must be a mapping, with a key such as feeds"));
    }
    Map<String, @Nullable Object> job = copy(top);
    for (String system : PASS_THROUGH_KEYS) {
      if (job.get(system) instanceof Map<?, ?> settings) {
        Map<String, @Nullable Object> flat = new LinkedHashMap<>();
        flatten(system, "", settings, flat);
        job.put(system, flat);
      }
    }
    overrides.forEach(override -> override(job, override));
    return new OptionReader(new Variables(environment).substitute("", job));
  }

  private static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new SettingException(file + " is over the limit of 1 MiB for a job file");
      }
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (NoSuchFileException e) {
      throw new SettingException("there is no job file " + file);
    } catch (AccessDeniedException e) {
      throw new SettingException("cannot read " + file + ": permission denied");
    } catch (CharacterCodingException e) {
      throw new SettingException(file + " is not valid UTF-8; save it as UTF-8");
    } catch (IOException e) {
      throw new SettingException("cannot read " + file + ": " + e.getMessage());
    }
  }

  private static void flatten(
      String system, String prefix, Map<?, ?> nested, Map<String, @Nullable Object> flat) {
    nested.forEach(
        (key, value) -> {
          if (value instanceof Map<?, ?> inner) {
            flatten(system, prefix + key + ".", inner, flat);
          } else if (flat.containsKey(prefix + key)) {
            throw new SettingException(system + "." + prefix + key + ": is set twice");
          } else {
            flat.put(prefix + key, value);
          }
        });
  }

  private static void override(Map<String, @Nullable Object> job, String override) {
    int equals = override.indexOf('=');
    String path = equals < 0 ? "" : override.substring(0, equals).strip();
    List<String> keys = List.of(path.split("\\.", -1));
    if (keys.contains("")) {
      throw new SettingException("-D takes dotted.path=value, such as -D seed=7");
    }
    Object value = YamlText.parseValue("-D " + path, override.substring(equals + 1));
    String system = keys.get(0);
    if (!PASS_THROUGH_KEYS.contains(system) || (keys.size() == 1 && !(value instanceof Map))) {
      put(job, path, keys, value);
      return;
    }
    Map<String, @Nullable Object> flat =
        keys.size() > 1 ? mappingAt(job, system, path) : new LinkedHashMap<>();
    String key = String.join(".", keys.subList(1, keys.size()));
    if (value instanceof Map<?, ?> settings) {
      String prefix = key.isEmpty() ? "" : key + ".";
      flat.keySet().removeIf(present -> present.startsWith(prefix));
      flatten(system, prefix, settings, flat);
    } else {
      flat.put(key, value);
    }
    job.put(system, flat);
  }

  private static void put(
      Map<String, @Nullable Object> mapping,
      String path,
      List<String> keys,
      @Nullable Object value) {
    // The name of a feed or a relation may have dots.
    int used = keys.size();
    while (used > 1 && !mapping.containsKey(String.join(".", keys.subList(0, used)))) {
      used--;
    }
    String key = String.join(".", keys.subList(0, used));
    if (used == keys.size()) {
      mapping.put(key, value);
    } else {
      Map<String, @Nullable Object> inner = mappingAt(mapping, key, path);
      put(inner, path, keys.subList(used, keys.size()), value);
      mapping.put(key, inner);
    }
  }

  private static Map<String, @Nullable Object> mappingAt(
      Map<String, @Nullable Object> mapping, String key, String path) {
    Object present = mapping.get(key);
    if (present != null && !(present instanceof Map)) {
      throw new SettingException("-D " + path + ": '" + key + "' is no mapping in the job file");
    }
    return copy(present instanceof Map<?, ?> inner ? inner : Map.of());
  }

  private static Map<String, @Nullable Object> copy(Map<?, ?> mapping) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    mapping.forEach((key, value) -> copy.put(String.valueOf(key), value));
    return copy;
  }
}
