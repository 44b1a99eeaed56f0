"""The package's public names, a line each, and whether they still serve an older listing.

`python public_api.py` prints the listing.
"""

import ast
import dis
import importlib
import inspect
import pkgutil
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import batchmill

_PROTOCOLS = {"__call__", "__enter__", "__exit__", "__getitem__", "__iter__", "__len__"}


def listing() -> list[str]:
    found = [each.name for each in pkgutil.iter_modules(batchmill.__path__, "batchmill.")]
    lines = set()
    for module in map(importlib.import_module, ["batchmill", *(n for n in found if "._" not in n)]):
        for name in module.__all__:
            lines.update(_lines(f"{module.__name__}.{name}", getattr(module, name)))
    return sorted(lines)


def _lines(name: str, thing: object) -> Iterator[str]:
    if inspect.isfunction(thing):
        yield name + _signature(thing)
    elif not inspect.isclass(thing):
        yield name
    else:
        yield name + _signature(thing.__init__, skip=1)
        for base in thing.__mro__[1:]:
            if base.__name__[0] != "_" and base.__name__ not in ("Generic", "object"):
                yield f"{name} is a {base.__name__}"
        for member in _members(thing):
            value = inspect.getattr_static(thing, member, None)
            if inspect.isfunction(value):
                yield f"{name}.{member}{_signature(value, skip=1)}"
            else:
                yield f"{name}.{member}"


def _members(kind: type) -> set[str]:
    """Those that this package defines, with the attributes that a constructor sets."""
    names = set()
    for own in (each for each in kind.__mro__ if each.__module__.startswith("batchmill")):
        names.update(vars(own))
        if "__init__" in vars(own):
            code = dis.get_instructions(own.__init__)
            names.update(each.argval for each in code if each.opname == "STORE_ATTR")
    return {name for name in names if name[0] != "_" or name in _PROTOCOLS}


def _signature(function, skip: int = 0) -> str:
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return re.sub(r"<function (\w+) at \w+>", r"\1", str(bare))


class _Parameter(NamedTuple):
    position: int | None
    keyword: str | None
    default: str | None


def _parameters(signature: str) -> dict[str, _Parameter]:
    given = ast.parse(f"def f({signature}: pass").body[0].args
    positional = given.posonlyargs + given.args
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults + given.kw_defaults
    found = {
        each.arg: _Parameter(
            position if each in positional else None,
            None if each in given.posonlyargs else each.arg,
            default and ast.unparse(default),
        )
        for position, (each, default) in enumerate(
            zip(positional + given.kwonlyargs, defaults, strict=True)
        )
    }
    rest = {"*": given.vararg, "**": given.kwarg}
    return found | {stars: _Parameter(None, None, "empty") for stars in rest if rest[stars]}


def breaks(recorded: Iterable[str], today: Iterable[str]) -> Iterator[str]:
    """The changes that would stop a program written against the recorded lines."""
    signatures = dict(line.partition("(")[::2] for line in today)
    for name, _, signature in (line.partition("(") for line in recorded):
        if name not in signatures:
            yield f"{name}: removed"
        elif bool(signature) != bool(signatures[name]):
            yield f"{name}: changed between a call and a value"
        elif signature:
            changes = _changes(_parameters(signature), _parameters(signatures[name]))
            yield from (f"{name}: {change}" for change in changes)


def _changes(old: dict[str, _Parameter], new: dict[str, _Parameter]) -> Iterator[str]:
    for name, then in old.items():
        if name not in new:
            yield f"{name} is removed or renamed"
            continue
        for aspect, before, now in zip(_Parameter._fields, then, new[name], strict=True):
            if before is not None and before != now:
                yield f"the {aspect} of {name} was {before}"
    for name, now in new.items():
        if name not in old and now.default is None:
            yield f"{name} is new and required"


if __name__ == "__main__":
    print(*listing(), sep="\n")
