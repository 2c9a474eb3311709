"""What must hold for every kind of model."""

import copy
import random

import pytest
import torch
from torch.testing import assert_close

from disco_ner.core.sentence import Mention, Sentence
from disco_ner.models.build import new_network
from disco_ner.settings.choosing import resolve
from disco_ner.settings.flat import changed
from disco_ner.storage.folder import load_model, save_model
from tests.samples import random_sentences, tiny

pytestmark = pytest.mark.filterwarnings("ignore:A sentence had so many")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")

SENTENCES = random_sentences(24)
HISTORY = {"preset": "x", "seed": 1, "documents": 1, "entities": 1, "dev_documents": 1, "dev_scores": {}}
HISTORY |= {"epochs": [{"loss": 1, "strict": {}, "discontinuous": {}}], "best_epoch": 1}
VARIANTS = {
    "paper": ("paper", {}),
    "separate encoders": ("paper", {"shared_encoder": False}),
    "characters": ("paper", {"character_hidden": 8}),
    "few candidates": ("paper", {"max_candidates": 3, "max_segments": 4}),
    "fast": ("fast", {"word_dropout": 0, "state_dropout": 0}),
    "accurate": ("accurate", {}),
    "transformer crf": ("neural-crf", {"transformer": True}),
    "neural-crf": ("neural-crf", {}),
    "multi-label tags": ("neural-crf", {"scheme": "multilabel"}),
    "feature-crf": ("feature-crf", {"scheme": "biohd1234"}),
    "shared graph": ("feature-graph", {}),
    "split graph": ("feature-graph", {"graph": "split", "heuristic": "all"}),
    "feature-two-stage": ("feature-two-stage", {}),
}


@pytest.fixture(scope="module", params=VARIANTS)
def network(request):
    """Trained just far enough to find many mentions, right or wrong."""
    torch.manual_seed(0)
    preset, changes = VARIANTS[request.param]
    if preset == "accurate" or "transformer" in changes:
        changes = {"transformer": request.getfixturevalue("encoder")}
    network = new_network(resolve(preset, tiny(preset, **changes)), SENTENCES)
    network.eval()  # no dropout
    rate = 0.01 if "transformer" in changes else 0.03
    optimizer, batch = torch.optim.Adam(network.parameters(), rate), network.collate(SENTENCES, gold=True)
    for _ in range(60):
        optimizer.zero_grad()
        network.loss(batch).backward()
        optimizer.step()
    return network.eval()


def scores(found):
    return [mention.score or 0 for mentions in found for mention in mentions]


def test_it_learns_discontinuous_mentions_of_several_labels(network):
    pairs = zip(SENTENCES, network.predict(SENTENCES), strict=True)
    right = [mention for sentence, found in pairs for mention in found if mention in sentence.mentions]
    assert {mention.label for mention in right if len(mention.segments) > 1} == {"A", "B"}
    idle = [
        name for name, weight in network.named_parameters() if weight.requires_grad and weight.grad is None
    ]
    assert all("pooler" in name for name in idle)


def test_padding_and_batch_order_change_no_prediction(network):
    sentences = [*SENTENCES, *random_sentences(10, seed=1), Sentence(())]
    alone = [network.predict([sentence])[0] for sentence in sentences]
    order = random.Random(0).sample(range(len(sentences) - 1), len(sentences) - 1)
    shuffled = [sentences[index] for index in order]
    together = network.choose(shuffled, network.decode(network.collate(shuffled, gold=False)))
    assert [sorted(mentions) for mentions in together] == [alone[index] for index in order]
    assert network.predict(sentences) == alone
    assert scores(network.predict(sentences)) == pytest.approx(scores(alone), abs=2e-4)


def test_the_loss_is_a_sum_over_sentences_and_never_negative(network):
    # The cap on predicted segments is for a whole batch.
    network = network.tuned(changed(network.settings, predicted_segments=False))
    losses = [network.loss(network.collate([s], gold=True)).item() for s in SENTENCES]
    assert min(losses) > -1e-3
    assert network.loss(network.collate(SENTENCES, gold=True)).item() == pytest.approx(sum(losses), abs=1e-2)


def test_the_discontinuous_weight_counts_only_discontinuous_mentions():
    network = new_network(resolve("paper", tiny("paper")), SENTENCES).eval()

    def loss(weight, *segments):
        weighted = network.tuned(changed(network.settings, discontinuous_weight=weight))
        sentence = Sentence(("Hip", "and", "pain"), (Mention(segments, "A"),))
        return weighted.loss(network.collate([sentence], gold=True)).item()

    assert loss(3, (0, 1), (2, 3)) > loss(1, (0, 1), (2, 3))
    assert loss(3, (0, 3)) == loss(1, (0, 3))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("cpu", "cpu"),
        pytest.param("cuda", "cpu", marks=needs_gpu),
        pytest.param("cpu", "cuda", marks=needs_gpu),
    ],
)
def test_a_model_saved_on_one_device_predicts_alike_on_another(network, first, second, tmp_path):
    save_model(copy.deepcopy(network).to(first), HISTORY, tmp_path / "model")
    found, expected = (
        load_model(tmp_path / "model")[0].to(second).predict(SENTENCES),
        network.predict(SENTENCES),
    )
    assert found == expected
    assert scores(found) == pytest.approx(scores(expected), abs=0 if second == "cpu" else 5e-3)


@needs_gpu
def test_cuda_gives_the_loss_and_gradients_of_the_cpu(network):
    results = []
    for device in ("cpu", "cuda"):
        twin = copy.deepcopy(network).to(device)
        for module in twin.modules():  # cuDNN has no backward pass in evaluation mode
            module.training = isinstance(module, torch.nn.LSTM)
        twin.zero_grad()
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            loss = twin.loss(twin.collate(random_sentences(16, seed=2), gold=True))
            loss.backward()
        results.append(
            [
                loss.detach().cpu(),
                *(weight.grad.cpu() for weight in twin.parameters() if weight.grad is not None),
            ]
        )
    assert_close(*results, atol=2e-3, rtol=2e-3)
