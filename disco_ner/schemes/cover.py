"""Covering the links of an acyclic graph with as few paths as possible."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, TypeVar

Node = TypeVar("Node", bound=tuple[Any, ...])


def fewest_paths(links: Mapping[Node, Iterable[Node]], end: Node) -> list[list[Node]]:
    """As few paths as use every link, each from a node with no parent to `end`.

    It finds a minimum flow with at least 1 on each link, and splits that into paths in a fixed order.
    """
    children = {node: sorted(links[node]) for node in sorted(links)}
    parents: dict[Node, list[Node]] = defaultdict(list)
    flow = {(node, child): 0 for node in children for child in children[node]}
    for node, child in flow:
        parents[child].append(node)

    for link, carried in flow.items():  # any flow that covers every link
        if not carried:
            path = list(link)
            while parents[path[0]]:
                path.insert(0, parents[path[0]][0])
            while path[-1] != end:
                path.append(children[path[-1]][0])
            for step in pairwise(path):
                flow[step] += 1
    while _send_one_back(flow, children, parents, end):
        pass

    paths = []
    for start in (node for node in children if not parents[node]):
        while any(flow[start, child] for child in children[start]):
            path = [start]
            while path[-1] != end:
                path.append(next(child for child in children[path[-1]] if flow[path[-1], child]))
                flow[path[-2], path[-1]] -= 1
            paths.append(path)
    return paths


def _send_one_back(
    flow: dict[tuple[Node, Node], int],
    children: Mapping[Node, list[Node]],
    parents: Mapping[Node, list[Node]],
    end: Node,
) -> bool:
    """Lower the total flow by one, if every link can still keep some, and say whether it could.

    It seeks a route from `end` to a start that goes back along links with flow to spare, or forward along
    any.
    """
    came_by: dict[Node, tuple[Node, tuple[Node, Node], int] | None] = {end: None}
    queue = [end]
    for node in queue:
        if node != end and not parents[node]:
            while step := came_by[node]:
                node, link, change = step
                flow[link] += change
            return True
        moves = [(parent, (parent, node), -1) for parent in parents[node] if flow[parent, node] > 1]
        for other, link, change in moves + [(child, (node, child), 1) for child in children.get(node, ())]:
            if other not in came_by:
                came_by[other] = node, link, change
                queue.append(other)
    return False
