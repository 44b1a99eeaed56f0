"""Draws the subgraph of one target as the trees along which a GNN passes its messages."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

KeyOf = Callable[[str, int], str]

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f3c8d", "#8c6d31")
_GREY = "#777777"
_ROW, _GAP, _MARGIN, _CHARACTER = 22, 56, 16, 7.3
_LONGEST_NAME = 24
_MAX_NODES = 5000


class Drawing:
    """A picture as SVG, which a notebook shows by itself."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"a drawing is SVG, so its file's name must end with .svg: {path}")
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<Drawing, which a notebook shows and save('subgraph.svg') writes to a file>"


@dataclass
class _Node:
    """A node of a tree. One without a type stands for the neighbours that are left out."""

    name: str
    depth: int
    type: str | None = None
    id: int = 0
    relation: str | None = None
    children: list["_Node"] = field(default_factory=list)
    x: float = 0
    y: float = 0

    def walk(self) -> Iterator["_Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def width(self) -> float:
        return len(self.name) * _CHARACTER + 14


class _Subgraph:
    """A batch's tensors as lists, with names in place of numbers."""

    def __init__(
        self, tensors: Mapping[str, Any], metadata: Mapping[str, str], key_of: KeyOf
    ) -> None:
        self._key_of = key_of
        self._ids = tensors["n_id"].tolist()
        only_type = metadata.get("target_type") or metadata["src_type"]
        self._type_names = json.loads(metadata.get("node_types", "null")) or [only_type]
        self._types = tensors["node_type"].tolist() if "node_type" in tensors else None
        self._relations = tensors["edge_type"].tolist() if "edge_type" in tensors else None
        self._declared = [each[1] for each in json.loads(metadata.get("edge_types", "[]"))]
        self._neighbours, nodes = tensors["edge_index"].tolist()
        self._edges_of = defaultdict(list)
        for edge, node in enumerate(nodes):
            self._edges_of[node].append(edge)
        self._size = 0

    def tree(self, position: int, hops: int, limit: int | None, depth: int = 0) -> _Node:
        self._size += 1
        if self._size > _MAX_NODES:
            raise ValueError(f"that is over {_MAX_NODES:,} nodes to draw; lower hops or neighbours")
        node_type = self._type_names[self._types[position] if self._types else 0]
        id = self._ids[position]
        node = _Node(_short(self._key_of(f"node:{node_type}", id)), depth, node_type, id)
        edges = self._edges_of[position] if depth < hops else []
        shown = self._across_relations(edges)[:limit]
        for edge in sorted(shown):
            node.children.append(self.tree(self._neighbours[edge], hops, limit, depth + 1))
            node.children[-1].relation = self._relation(edge)
        if len(edges) > len(shown):
            node.children.append(_Node(f"{len(edges) - len(shown):,} more", depth + 1))
        return node

    def _across_relations(self, edges: list[int]) -> list[int]:
        """Lets the relations take turns, so that a limit does not hide a whole one."""
        seen: dict[int, int] = defaultdict(int)
        turn = {}
        for edge in edges:
            relation = self._relations[edge] if self._relations else 0
            turn[edge] = seen[relation] = seen[relation] + 1
        return sorted(edges, key=turn.__getitem__)

    def _relation(self, edge: int) -> str | None:
        if not self._relations:
            return None
        number = self._relations[edge]
        return _short(
            self._declared[number] if self._declared else self._key_of("relation", number)
        )


def draw(
    tensors: Mapping[str, Any],
    metadata: Mapping[str, str],
    target: int,
    hops: int,
    neighbours: int | None,
    key_of: KeyOf,
) -> Drawing:
    is_pair = "edge_label_index" in tensors
    count = tensors["edge_label_index"].shape[1] if is_pair else int(metadata["batch_size"])
    if not -count <= target < count:
        raise IndexError(f"target must be from 0 to {count - 1}, not {target}")
    if hops < 0 or (neighbours is not None and neighbours < 0):
        raise ValueError("hops and neighbours cannot be negative")
    target %= count
    subgraph = _Subgraph(tensors, metadata, key_of)
    positions = tensors["edge_label_index"][:, target].tolist() if is_pair else [target]
    hops = min(hops, len(tensors["num_sampled_edges"]))
    roots = [subgraph.tree(position, hops, neighbours) for position in positions]

    title = f"{'Pair' if is_pair else 'Target'} {target}: " + " → ".join(r.name for r in roots)
    title += f", {_short(metadata['relation'])}" if "edge_types" in metadata and is_pair else ""
    labels = tensors.get("edge_label" if is_pair else "y")
    if labels is not None:
        label = labels[target].tolist()
        if "task" not in metadata:
            title += ", a link" if label else ", a negative"
        elif isinstance(label, float):
            title += f", label {label:g}"
        else:
            title += f", label {_short(key_of('label', label))}"
    return Drawing(_svg(roots, title))


def _short(name: str) -> str:
    """XML cannot hold control characters."""
    name = "".join(each if each.isprintable() else " " for each in name)
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _lay_out(roots: list[_Node], top: float) -> tuple[float, float]:
    """Puts the last tree to the right of its root, and that of a pair's source to the left."""
    x = float(_MARGIN)
    for root in roots:
        _stack(root, 0)
        depths = sorted({node.depth for node in root.walk()}, reverse=root is not roots[-1])
        for depth in depths:
            column = [node for node in root.walk() if node.depth == depth]
            width = max(node.width for node in column)
            for node in column:
                node.x = x + width / 2
            x += width + _GAP
    middle = top + max(root.y for root in roots)
    for root in roots:
        shift = middle - root.y
        for node in root.walk():
            node.y += shift
    bottom = max(node.y for root in roots for node in root.walk())
    return x - _GAP + _MARGIN, bottom + _ROW / 2 + _MARGIN


def _stack(node: _Node, y: float) -> float:
    """Gives each leaf a row from `y` on and centres the parents. Returns the next free row."""
    if not node.children:
        node.y = y
        return y + _ROW
    for child in node.children:
        y = _stack(child, y)
    node.y = (node.children[0].y + node.children[-1].y) / 2
    return y + _ROW / 4


def _svg(roots: list[_Node], title: str) -> str:
    nodes = [node for root in roots for node in root.walk()]
    types = list(dict.fromkeys(node.type for node in nodes if node.type is not None))
    relations = list(dict.fromkeys(node.relation for node in nodes if node.relation is not None))
    sides = [{(node.type, node.id) for node in root.walk() if node.type} for root in roots]
    shared = sides[0] & sides[-1] if len(roots) == 2 else set()
    legend = [(f"■ {_short(name)}", _colour(types, name)) for name in types if len(types) > 1]
    legend += [(f"— {name}", _colour(relations, name, len(types))) for name in relations]
    legend += [("filled: on both sides", _GREY)] if shared else []
    width, height = _lay_out(roots, top=_MARGIN + _ROW * (2.7 if legend else 1.7))

    parts = [_text(_MARGIN, _MARGIN + 6, title, "#222222", 'font-weight="bold"')]
    x = float(_MARGIN)
    for name, colour in legend:
        parts.append(_text(x, _MARGIN + 6 + _ROW, name, colour))
        x += (len(name) + 3) * _CHARACTER
    width = max(width, x, len(title) * _CHARACTER + 2 * _MARGIN)
    if len(roots) == 2:
        parts.append(_line(roots[0], roots[1], "#222222", "5 4"))
    for node in nodes:
        for child in node.children:
            colour = _colour(relations, child.relation, len(types))
            parts.append(_line(node, child, colour, "none" if child.type else "1 3"))
    for node in nodes:
        parts.append(_box(node, _colour(types, node.type), (node.type, node.id) in shared))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="monospace" font-size="12">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _colour(names: list[str], name: str | None, offset: int = 0) -> str:
    return _GREY if name is None else _COLOURS[(offset + names.index(name)) % len(_COLOURS)]


def _text(x: float, y: float, text: str, colour: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" fill="{colour}" {style}>{escape(text)}</text>'


def _line(start: _Node, end: _Node, colour: str, dashes: str) -> str:
    side = 1 if end.x > start.x else -1
    x1, x2 = start.x + side * start.width / 2, end.x - side * end.width / 2
    bend = (x1 + x2) / 2
    path = f"M{x1:.1f} {start.y:.1f} C{bend:.1f} {start.y:.1f} {bend:.1f} {end.y:.1f} "
    path += f"{x2:.1f} {end.y:.1f}"
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-dasharray="{dashes}"/>'


def _box(node: _Node, colour: str, filled: bool) -> str:
    if node.type is None:
        return _text(node.x, node.y, node.name, _GREY, 'text-anchor="middle"')
    box = (
        f'<rect x="{node.x - node.width / 2:.1f}" y="{node.y - 9:.1f}" width="{node.width:.1f}" '
        f'height="18" rx="9" fill="{colour if filled else "white"}" stroke="{colour}" '
        f'stroke-width="{1 if node.depth else 3}"/>'
    )
    ink = "white" if filled else "#222222"
    return box + _text(node.x, node.y, node.name, ink, 'text-anchor="middle"')
