package io.batchmill.jinja;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TemplateTest {
  private static String render(String source) {
    return new Template(source).render(Map.of("s", "text"), 0, LocalDate.of(2026, 3, 1)).text();
  }

  /** The file has what the Jinja environment of Transformers 5.27 wrote for each template. */
  @Test
  void rendersWhatTransformersRenders() throws IOException {
    JsonNode file;
    try (InputStream in = getClass().getResourceAsStream("/jinja/rendered-by-transformers.json")) {
      file = new ObjectMapper().readTree(in);
    }
    Map<String, Object> variables = new HashMap<>();
    file.get("variables")
        .forEachEntry((name, value) -> variables.put(name, TemplateValues.of(value, text -> text)));
    assertThat(file.get("rendered")).isNotEmpty();
    SoftAssertions.assertSoftly(
        softly ->
            file.get("rendered")
                .forEachEntry(
                    (source, expected) ->
                        softly
                            .assertThat(new Template(source).render(variables, 0, null).text())
                            .as(source)
                            .isEqualTo(expected.textValue())));
  }

  @Test
  void theDateIsTheGivenOne() {
    assertThat(render("{{ strftime_now('%d %b %Y') }}")).isEqualTo("01 Mar 2026");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "{% include 'other.jinja' %}; line 1: {% include %} is out of place, or not supported",
        "{% extends 'other.jinja' %}; not supported",
        "{% import 'other.jinja' as other %}; not supported",
        "{{ s.getClass() }}; a function where it has an undefined value",
        "{% if false %}{{ s | wordwrap }}{% endif %}; the filter 'wordwrap' is not supported",
        "{{ s.title() }}; the method 'title' is not supported",
        "{{ 'a' + s | safe }}; marked safe",
        "{{ s + none }}; a string where it has none",
        "{{ nope.role }}; 'role' of an undefined value",
        "{{ 1 // 0 }}; divided by zero",
        "{{ raise_exception('No ' ~ s) }}; it raises: No text",
        "{% if s %}; {% endif %} is missing",
        "a {{ s; {{ is not closed",
        "{{ s s }}; line 1: syntax error",
        "{% break %}; outside a loop",
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}; runs too long",
        "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}; more than 64 deep",
        "{% macro f(a=f()) %}{% endmacro %}{{ f() }}; nested too deeply",
        "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n }}{% endmacro %}{{ f(60) }}; runs too long",
        "{{ s * 2000000000 }}; too much text",
        "{% set n = namespace(s=s) %}{% for i in range(99) %}{% set n.s = n.s + n.s %}{% endfor %}; too much text",
        "{% set n = namespace(l=[]) %}{% for i in range(99) %}{% set n.l = [n.l, n.l] %}{% endfor %}{{ n.l | tojson }}; too much text",
      })
  void refusesWhatItCannotRenderFaithfullyOrInTime(String source, String message) {
    assertThatThrownBy(() -> render(source))
        .isInstanceOf(TemplateException.class)
        .hasMessageContaining(message);
  }
}
