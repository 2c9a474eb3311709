import itertools
import json

import pytest
import torch
from torch.testing import assert_close

from disco_ner.structures.hypergraph import SegmentalHypergraph
from disco_ner.structures.packing import Packing
from tests.samples import DATA


def random_graph(lengths, widths, labels, seed, device="cpu"):
    generator, tokens = torch.Generator().manual_seed(seed), sum(lengths)
    shapes = [(tokens, labels)] * 3 + [(tokens, widths, labels)]
    scores = [(2 * torch.randn(s, generator=generator, dtype=torch.double)).to(device) for s in shapes]
    return SegmentalHypergraph(*scores, Packing.of(lengths, device).room)


def hyperpath_score(graph, chosen):
    """Walk the hyperedges one by one."""
    total = 0.0
    for start, label in itertools.product(*map(range, graph.tx.shape)):
        widths = [w for i, w, k in chosen if (i, k) == (start, label)]
        total += graph.ti[start, label] if widths else graph.tx[start, label]
        total += sum(graph.ii[start + w, label] for w in range(max(widths, default=0)))
        total += sum(graph.ix[start, w, label] for w in widths)
    return total


def as_mask(graph, chosen):
    mask = torch.zeros_like(graph.ix, dtype=torch.bool)
    for segment in chosen:
        mask[segment] = True
    return mask


@pytest.mark.parametrize(
    "case", [json.loads(x) for x in (DATA / "hypergraph.jsonl").read_text().splitlines()]
)
def test_known_answers(case):
    ii = [*case["II"], [0.0] * case["labels"]]
    scores = (torch.tensor(s, dtype=torch.double) for s in (case["TX"], case["TI"], ii, case["IX"]))
    graph = SegmentalHypergraph(*scores, Packing.of([case["tokens"]]).room)
    assert graph.log_partition().sum().item() == pytest.approx(case["log_partition"], abs=1e-7)
    assert_close(graph.marginals(), torch.tensor(case["marginals"], dtype=torch.double), atol=1e-8, rtol=0)
    assert [[i, i + w + 1, k] for i, w, k in graph.decode().nonzero().tolist()] == sorted(
        case["best_segments"]
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("lengths", "widths", "labels"), [([1], 6, 2), ([4], 3, 1), ([2, 1], 2, 2), ([3, 2], 4, 1)]
)
def test_against_enumeration(lengths, widths, labels, seed):
    graph = random_graph(lengths, widths, labels, seed)
    possible = [s for s in itertools.product(*map(range, graph.ix.shape)) if s[1] < graph.room[s[0]]]
    sets = [chosen for n in range(len(possible) + 1) for chosen in itertools.combinations(possible, n)]
    scores = torch.stack([hyperpath_score(graph, chosen) for chosen in sets])
    masks = torch.stack([as_mask(graph, chosen) for chosen in sets])
    assert_close(torch.stack([graph.score(mask).sum() for mask in masks]), scores)
    assert_close(graph.log_partition().sum(), scores.logsumexp(0))
    assert_close(graph.marginals(), torch.einsum("s,snck->nck", scores.softmax(0), masks.double()))
    assert torch.equal(graph.decode(), masks[scores.argmax()])


def test_nothing_is_read_back_from_the_device():
    graph = random_graph([5, 3], 6, 2, 0, "meta")
    with pytest.raises(RuntimeError, match="meta"):
        graph.tx.sum().item()
    graph.ix.requires_grad_()
    (graph.log_partition() - graph.score(graph.decode())).sum().backward()
    assert graph.marginals().shape == graph.decode().shape == graph.ix.grad.shape == (8, 6, 2)
