import itertools

import pytest
import torch
from torch.testing import assert_close

from disco_ner.structures.chain import LinearChain
from disco_ner.structures.hypergraph import IMPOSSIBLE


@pytest.mark.parametrize("seed", range(5))
def test_against_enumeration(seed):
    torch.manual_seed(seed)
    lengths = [4, 1, 3]
    emissions, transitions, opening = (2 * torch.randn(s).double() for s in ((3, 4, 2, 3), (2, 3, 3), (2, 3)))
    transitions[:, 0, 2] = opening[:, 2] = IMPOSSIBLE
    chain = LinearChain(emissions, transitions, opening, torch.tensor(lengths))
    best, partitions, best_scores = chain.decode(), torch.zeros(3).double(), torch.zeros(3).double()
    for (row, length), k in itertools.product(enumerate(lengths), range(2)):
        paths = torch.tensor(list(itertools.product(range(3), repeat=length)))
        scores = opening[k, paths[:, 0]] + emissions[row, range(length), k, paths].sum(1)
        scores += transitions[k, paths[:, :-1], paths[:, 1:]].sum(1)
        partitions[row] += scores.logsumexp(0)
        best_scores[row] += scores.max()
        assert torch.equal(best[row, :length, k], paths[scores.argmax()])
        marginals = torch.einsum(
            "p,plt->lt", scores.softmax(0), torch.nn.functional.one_hot(paths, 3).double()
        )
        assert_close(chain.marginals()[row, :length, k], marginals)
    assert_close(chain.log_partition(), partitions)
    assert_close(chain.score(best), best_scores)
