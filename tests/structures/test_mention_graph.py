import itertools
import math

import pytest
import torch

from disco_ner.schemes.graph import LEAF, START, Grammar
from disco_ner.structures.graph import MentionGraph
from tests.samples import every_shape


def tree_score(grammar, scores, shapes, length):
    """A set of mentions as a tree of hyperedges, in which a node is scored once for each path to it."""
    paths = [[state for _, state in grammar._path(shape)] for shape in shapes]
    total = 0.0
    for start in range(length):
        own = [path for path, shape in zip(paths, shapes, strict=True) if shape[0][0] == start]
        branches = {} if own else {(START,): {LEAF}}
        for path in own:
            for depth in range(1, len(path)):
                branches.setdefault(tuple(path[:depth]), set()).add(path[depth])
        for prefix, children in branches.items():
            total += scores[start + max(0, len(prefix) - 2)][
                grammar.edges.index((prefix[-1], frozenset(children)))
            ]
    return total


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("split", [False, True])
def test_against_enumeration(split, seed):
    torch.manual_seed(seed)
    grammar, lengths = Grammar(3, split), [3, 1, 2]
    scores = torch.randn(3, 3, 2, len(grammar.edges))
    hypergraph = MentionGraph(grammar, scores, torch.tensor(lengths))
    for row, length in enumerate(lengths):
        shapes, partition = every_shape(length), 0.0
        sets = [chosen for n in range(len(shapes) + 1) for chosen in itertools.combinations(shapes, n)]
        for label in range(2):
            own = scores[row, :, label].tolist()
            totals = torch.tensor([tree_score(grammar, own, chosen, length) for chosen in sets])
            partition += totals.logsumexp(0).item()
            best = grammar.follow(hypergraph.decode()[row, :length, label].tolist())
            assert {node: set(children) for node, children in best.items()} == grammar.links(
                sets[totals.argmax()]
            )
            counted = sum(
                own[t][edge] * n for t, edge, n in grammar.edge_counts(length, sets[totals.argmax()])
            )
            assert counted == pytest.approx(totals.max().item(), abs=1e-5)
        assert hypergraph.log_partition()[row].item() == pytest.approx(partition, abs=1e-5)


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("length", [3, 5, 8])
def test_at_zero_the_partition_counts_every_set_of_mentions(split, length):
    grammar = Grammar(3, split)
    hypergraph = MentionGraph(grammar, torch.zeros(1, length, 1, len(grammar.edges)), torch.tensor([length]))
    assert hypergraph.log_partition().item() == pytest.approx(len(every_shape(length)) * math.log(2))
