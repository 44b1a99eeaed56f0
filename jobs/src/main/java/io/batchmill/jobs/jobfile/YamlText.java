package io.batchmill.jobs.jobfile;

import static java.util.Objects.requireNonNullElse;

import io.batchmill.operators.settings.SettingException;
import java.io.StringReader;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.ReaderException;

/**
 * YAML as maps, lists and text, with every scalar as it was typed. Errors give the line but none of
 * its content, which may be a secret.
 */
final class YamlText {
  private static final int MAX_DEPTH = 50;
  private static final int MAX_VALUES = 200_000;
  private static final int MAX_CHARACTERS = 16 << 20;

  /** Private-use stand-ins for a variable's braces, which would break {topic: ${NAME}}. */
  private static final char OPEN = '\uE000';

  private static final char CLOSE = '\uE001';

  private final String source;
  private int values;
  private long characters;

  private YamlText(String source) {
    this.source = source;
  }

  /** Null for an empty document. */
  static @Nullable Object parse(String source, String text) {
    LoaderOptions options = new LoaderOptions();
    options.setNestingDepthLimit(MAX_DEPTH);
    options.setMaxAliasesForCollections(MAX_VALUES);
    String masked = Variables.REFERENCE.matcher(text).replaceAll("\\$" + OPEN + "$1" + CLOSE);
    YamlText yaml = new YamlText(source);
    try {
      Node root = new Yaml(options).compose(new StringReader(masked));
      return root == null ? null : yaml.value(root, 0);
    } catch (MarkedYAMLException e) {
      throw yaml.syntaxError(e, text);
    } catch (ReaderException e) {
      throw new SettingException(source + " holds control characters; save it as UTF-8 text");
    } catch (YAMLException e) {
      throw new SettingException(source + " is nested more than " + MAX_DEPTH + " deep");
    }
  }

  /** A value from the command line, where text such as "::" or "*.csv" needs no YAML quotes. */
  static @Nullable Object parseValue(String source, String text) {
    String value = text.isBlank() ? text : text.strip();
    return value.matches("(?s)[\\[{\"'].*|null|~|") ? parse(source, value) : value;
  }

  private @Nullable Object value(Node node, int depth) {
    if (depth > MAX_DEPTH || ++values > MAX_VALUES || characters > MAX_CHARACTERS) {
      throw error(node.getStartMark(), "aliases repeat this too often, or within itself");
    } else if (!node.getTag().startsWith(Tag.PREFIX)) {
      throw error(node.getStartMark(), "a value that starts with ! needs quotes");
    } else if (node instanceof ScalarNode scalar) {
      return node.getTag().equals(Tag.NULL) ? null : text(scalar);
    } else if (node instanceof SequenceNode list) {
      return list.getValue().stream().map(element -> value(element, depth + 1)).toList();
    }
    return mapping((MappingNode) node, depth);
  }

  private Map<Object, @Nullable Object> mapping(MappingNode node, int depth) {
    Map<Object, @Nullable Object> mapping = new LinkedHashMap<>();
    Set<String> own = new HashSet<>();
    for (NodeTuple entry : node.getValue()) {
      Mark at = entry.getKeyNode().getStartMark();
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        throw error(at, "a key must be a single word");
      }
      Object value = value(entry.getValueNode(), depth + 1);
      if (key.getTag().equals(Tag.MERGE)) {
        for (Object merged : value instanceof List<?> list ? list : Arrays.asList(value)) {
          if (!(merged instanceof Map<?, ?> defaults)) {
            throw error(at, "<< takes a mapping, or a list of them");
          }
          defaults.forEach(
              (name, fallback) -> {
                if (!mapping.containsKey(name)) {
                  mapping.put(name, fallback);
                }
              });
        }
      } else if (own.add(text(key))) {
        mapping.put(text(key), value);
      } else {
        throw error(at, "the key '" + text(key) + "' appears twice");
      }
    }
    return mapping;
  }

  private String text(ScalarNode scalar) {
    characters += scalar.getValue().length();
    return scalar.getValue().replaceAll("\\$" + OPEN + "(\\w+)" + CLOSE, "\\${$1}");
  }

  private SettingException syntaxError(MarkedYAMLException e, String text) {
    String problem = String.valueOf(e.getProblem());
    String context = String.valueOf(e.getContext());
    Mark at = e.getProblemMark();
    String advice = "check the indentation, and put quotes around a value with : # or * in it";
    if (problem.contains("(TAB)")) {
      advice = "indent with spaces, not tabs";
    } else if (text.lines().limit(at.getLine() + 1L).anyMatch(line -> line.contains("\u00A0"))) {
      advice = "replace the no-break spaces, here or above, with plain ones";
    } else if (problem.contains("another document")) {
      advice = "a job file is one document; remove the ---";
    } else if (problem.contains("escape")) {
      advice = "a backslash within double quotes is an escape; use single quotes";
    } else if (context.contains("quoted scalar") || context.contains("flow")) {
      at = requireNonNullElse(e.getContextMark(), at);
      advice = "a quote or bracket is not closed, or a value within brackets needs quotes";
    } else if (context.contains("simple key")) {
      at = requireNonNullElse(e.getContextMark(), at);
      advice = "a key needs a colon and a space after it";
    }
    return error(at, "not valid YAML; " + advice);
  }

  private SettingException error(Mark at, String problem) {
    return new SettingException(source + ", line " + (at.getLine() + 1) + ": " + problem);
  }
}
