"""Muis & Lu's hypergraph as a way to write mentions down.

A mention is a path from a start node T, through one node for each token that it spreads over, to the
leaf X. The node is B inside a segment and O in a gap, and counts the segments so far. In the split
graph it also knows how many the mention has in all. A sentence's paths are united, so paths that
meet and part again lose their pairing, which a heuristic must guess.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from disco_ner.core.errors import warn_of_crowding
from disco_ner.schemes.cover import fewest_paths
from disco_ner.schemes.runs import Run, Shape, join


class State(NamedTuple):
    """What a node stands for. `total` is 0 in the shared graph."""

    kind: str
    segment: int = 0
    total: int = 0


Node = tuple[int, State]
Links = Mapping[Node, Iterable[Node]]
"""Each node's children."""

START, LEAF = State("T"), State("X")
END: Node = (-1, LEAF)


class Grammar:
    """The nodes that each token has, as `states` with T first, and the hyperedges that may leave each."""

    def __init__(self, max_segments: int, split: bool) -> None:
        self._most, self._split = max_segments, split
        totals = range(1, max_segments + 1) if split else [0]
        children: dict[State, list[State]] = {START: [State("B", 1, total) for total in totals]}
        for total in totals:
            last = total or max_segments
            for segment in range(1, last + 1):
                inside, gap = State("B", segment, total), State("O", segment, total)
                children[inside] = [inside]
                if segment < last:
                    children[inside].append(State("O", segment + 1, total))
                if segment == last or not split:
                    children[inside].append(LEAF)
                if segment > 1:
                    children[gap] = [gap, inside]
        self.states = list(children)
        self.edges: list[tuple[State, frozenset[State]]] = [(START, frozenset([LEAF]))] + [
            (state, frozenset(chosen))
            for state, options in children.items()
            for size in range(1, len(options) + 1)
            for chosen in combinations(options, size)
        ]
        self._edge_index = {edge: index for index, edge in enumerate(self.edges)}

    def links(self, shapes: Iterable[Shape]) -> dict[Node, set[Node]]:
        """The graph of these mentions: the union of their paths. One with too many segments is left out."""
        links: dict[Node, set[Node]] = defaultdict(set)
        for shape in shapes:
            if len(shape) <= self._most:
                for parent, child in pairwise(self._path(shape)):
                    links[parent].add(child)
        return dict(links)

    def edge_counts(self, length: int, shapes: Iterable[Shape]) -> Iterator[tuple[int, int, int]]:
        """The gold graph of these mentions, as (token, hyperedge, times used).

        A hyperedge is used once for each path to its node, since the inside pass counts it so.
        """
        links = self.links(shapes)
        yield from ((token, 0, 1) for token in range(length) if (token, START) not in links)
        paths: Counter[Node] = Counter({node: 1 for node in links if node[1] == START})
        for node in sorted(links, key=lambda node: (node[0], node[1] != START)):
            paths.update(dict.fromkeys(links[node], paths[node]))
            edge = self._edge_index[node[1], frozenset(state for _, state in links[node])]
            yield node[0], edge, paths[node]

    def follow(self, choices: list[list[int]]) -> dict[Node, list[Node]]:
        """The links that can be reached, given the hyperedge that each token's states choose."""
        links: dict[Node, list[Node]] = {}
        waiting = [(token, START) for token, chosen in enumerate(choices) if chosen[0]]
        while waiting:
            token, state = node = waiting.pop()
            if node != END and node not in links:
                _, children = self.edges[choices[token][self.states.index(state)]]
                links[node] = [END if c == LEAF else (token + (state != START), c) for c in children]
                waiting += links[node]
        return links

    def _path(self, shape: Shape) -> Iterator[Node]:
        total, at = len(shape) if self._split else 0, shape[0][0]
        yield at, START
        for segment, (start, end) in enumerate(shape, 1):
            yield from ((token, State("O", segment, total)) for token in range(at, start))
            yield from ((token, State("B", segment, total)) for token in range(start, end))
            at = end
        yield END


def decode(links: Links, heuristic: str, budget: int) -> set[Shape]:
    return decode_all(links, budget) if heuristic == "all" else decode_enough(links)


def decode_enough(links: Links) -> set[Shape]:
    """As few mentions as use every link."""
    return {_shape(path) for path in fewest_paths(links, END)}


def decode_all(links: Links, budget: int) -> set[Shape]:
    """A mention for each path, up to `budget` of them shared among the start nodes."""
    starts = sorted(node for node in links if node[1] == START)
    shapes = set()
    for start in starts:
        paths = _paths(links, start)
        shapes |= {_shape(path) for path in islice(paths, max(1, budget // len(starts)))}
        if next(paths, None):
            warn_of_crowding()
    return shapes


def _paths(links: Links, start: Node) -> Iterator[tuple[Node, ...]]:
    waiting: list[tuple[Node, ...]] = [(start,)]
    while waiting:
        path = waiting.pop()
        if path[-1] == END:
            yield path
        else:
            waiting += [(*path, child) for child in sorted(links[path[-1]], reverse=True)]


def _shape(path: Iterable[Node]) -> Shape:
    return join(Run(token, token + 1, "") for token, state in path if state.kind == "B")
