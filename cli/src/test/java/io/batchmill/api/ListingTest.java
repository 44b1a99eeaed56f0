package io.batchmill.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Shows which changes {@link PublicApiTest} takes for breaks. */
class ListingTest {
  interface Released {
    List<String> draw(int count);
  }

  interface Removed {}

  interface OtherParameter {
    default List<String> draw(long count) {
      return List.of();
    }
  }

  interface OtherElements {
    List<Long> draw(int count);
  }

  interface NewAbstractMethod extends Released {
    void reset();
  }

  interface NewDefaults {
    default List<String> draw(int count) {
      return List.of();
    }

    default void reset() {}
  }

  interface Leaking {
    List<Released[]> all();
  }

  @Test
  void aRemovedOrChangedMethodIsABreak() {
    for (Class<?> changed : List.of(Removed.class, OtherParameter.class, OtherElements.class)) {
      assertThat(breaks(changed))
          .containsExactly("gone: " + changed.getName() + ": List<String> draw(int)");
    }
  }

  @Test
  void aNewMethodIsABreakOnlyIfUsersMustImplementIt() {
    assertThat(breaks(NewAbstractMethod.class))
        .containsExactly("new: " + NewAbstractMethod.class.getName() + ": requires reset()");
    assertThat(breaks(NewDefaults.class)).isEmpty();
  }

  @Test
  void anUnmarkedTypeIsFoundWithinASignature() {
    assertThat(new JavaApi(Map.of(Leaking.class, List.of()), new Listing()).unmarked())
        .containsExactly(Released.class.getName());
  }

  @Test
  void aRenamedOrNewlyRequiredFlagIsABreakAndAnAliasIsNot() {
    List<String> released = command(OptionSpec.builder("--keep")).additionsTo(List.of());
    assertThat(command(OptionSpec.builder("--stay")).breaksOf(released))
        .containsExactly("gone: demo: --keep");
    assertThat(command(OptionSpec.builder("--keep").required(true)).breaksOf(released))
        .containsExactly("new: demo: requires --keep");
    assertThat(command(OptionSpec.builder("--keep", "-k")).breaksOf(released)).isEmpty();
  }

  /** Takes a type for a later version of {@link Released}. */
  private static List<String> breaks(Class<?> later) {
    return type(later)
        .breaksOf(
            type(Released.class).additionsTo(List.of()).stream()
                .map(line -> line.replace(Released.class.getName(), later.getName()))
                .toList());
  }

  private static Listing type(Class<?> type) {
    Listing listing = new Listing();
    assertThat(new JavaApi(Map.of(type, List.of()), listing).unmarked()).isEmpty();
    return listing;
  }

  private static Listing command(OptionSpec.Builder option) {
    Listing listing = new Listing();
    Commands.list("demo", new CommandLine(CommandSpec.create().addOption(option.build())), listing);
    return listing;
  }
}
