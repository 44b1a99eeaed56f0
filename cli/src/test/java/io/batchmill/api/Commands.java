package io.batchmill.api;

import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Lists the flags and arguments of a command and its subcommands. */
final class Commands {
  private Commands() {}

  static void list(String name, CommandLine command, Listing listing) {
    listing.offers(name, "command");
    for (OptionSpec option : command.getCommandSpec().options()) {
      for (String flag : option.names()) {
        add(name, flag, option, listing);
      }
      if (option.required()) {
        listing.requires(name, option.longestName());
      }
    }
    for (PositionalParamSpec argument : command.getCommandSpec().positionalParameters()) {
      String place = "argument " + argument.index();
      add(name, place, argument, listing);
      if (argument.required()) {
        listing.requires(name, place);
      }
    }
    command.getSubcommands().forEach((word, inner) -> list(name + " " + word, inner, listing));
  }

  private static void add(String command, String name, ArgSpec spec, Listing listing) {
    if (spec.arity().max() == 0) {
      listing.offers(command, name);
      return;
    }
    listing.offers(command, name + " takes a value");
    if (spec.isMultiValue()) {
      listing.offers(command, name + " can be repeated");
    }
    if (spec.initialValue() instanceof Number number) {
      listing.offers(command, name + " defaults to " + number);
    }
  }
}
