import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from disco_ner.core.errors import CrowdedSentenceWarning
from disco_ner.schemes import seven
from disco_ner.schemes.tagging import scheme_named

NAMES = ["seven", "biohd", "biohd1234", "multilabel", "bio-ignore", "bio-fragments", "fuzzybio"]
cuts = st.lists(st.integers(0, 12), min_size=2, max_size=6, unique=True).map(sorted)
shapes = st.lists(cuts.map(lambda c: tuple(zip(c[::2], c[1::2], strict=False))), max_size=4)


def scheme(name):
    return scheme_named(name, "enough", 4096)


APPENDIX = "and vertical laceration in distal esophagus with blood in stomach and overlying lac ."
APPENDIX_TAGS = "O O BD O O BD O B I BH O O BD O"


def spelled(found):
    words = APPENDIX.split()
    return {" ... ".join(" ".join(words[start:end]) for start, end in shape) for shape in found}


def test_appendix_b():
    gold = {((2, 3), (5, 6)), ((7, 10),), ((9, 10), (12, 13))}
    assert seven.encode(14, gold) == APPENDIX_TAGS.split()
    enough = {"laceration ... esophagus", "stomach ... lac", "blood in stomach"}
    assert spelled(seven.decode_enough(APPENDIX_TAGS.split())) == enough
    printed = enough | {
        "laceration ... lac",
        "esophagus ... lac",
        "laceration ... esophagus ... lac",
        "laceration ... stomach",
        "esophagus ... stomach",
        "laceration ... stomach ... lac",
        "esophagus ... stomach ... lac",
    }
    # The appendix lists nine of the ten combinations that its rule gives.
    assert spelled(seven.decode_all(APPENDIX_TAGS.split(), 4096)) == printed | {
        "laceration ... esophagus ... stomach"
    }


STIFF = {((0, 2),), ((0, 1), (3, 4))}  # stiff wrist and elbow


@pytest.mark.parametrize(
    ("name", "tags", "decoded"),
    [
        ("seven", "BH B O BD", STIFF),
        ("biohd", "HB DB O DB", STIFF),
        ("biohd1234", "HB D1B O D1B", STIFF),
        ("multilabel", "B+B I O O+I", STIFF),
        ("bio-ignore", "B I O O", {((0, 2),)}),
        ("bio-fragments", "B I O B", {((0, 2),), ((3, 4),)}),
    ],
)
def test_a_shared_head(name, tags, decoded):
    assert scheme(name).encode(4, STIFF) == tags.split()
    assert scheme(name).decode(tags.split()) == decoded


@pytest.mark.parametrize(
    ("name", "tags", "decoded"),
    [
        ("seven", "BD", [[0]]),
        ("seven", "BD O BD O BD", [[0, 2, 4]]),
        ("seven", "BD O BD O BD O BH", [[0, 6], [2, 6], [4, 6]]),
        ("seven", "BH O BD", [[0], [0, 2]]),
        ("biohd", "DB O DB O DB O DB", [[0, 2, 4, 6]]),
        ("biohd", "DB O DI O DB O DI", [[0, 2], [4, 6]]),
        ("biohd1234", "D4B O D2B O D4B O D2B", [[0, 2], [4, 6]]),
        ("biohd1234", "HB O D1B O D2B O D1B", [[0, 2, 4], [0, 6]]),
        ("biohd1234", "D1B O D4B", []),
    ],
)
def test_how_ambiguous_tags_are_read(name, tags, decoded):
    assert scheme(name).decode(tags.split()) == {tuple((t, t + 1) for t in tokens) for tokens in decoded}


@pytest.mark.parametrize("name", NAMES)
@given(gold=shapes)
def test_tags_are_legal_and_decode_to_well_formed_mentions(name, gold):
    tags = scheme(name).encode(12, gold)
    assert len(tags) == 12
    assert tags == scheme(name).encode(12, gold[::-1])
    assert all(itertools.starmap(scheme(name).may_follow, itertools.pairwise(["O", *tags])))
    for shape in scheme(name).decode(tags):
        offsets = [offset for segment in shape for offset in segment]
        assert offsets == sorted(set(offsets))


@given(shapes)
def test_multi_label_tags_lose_nothing_and_the_others_keep_a_lone_mention(gold):
    for name, kept in [
        ("multilabel", gold),
        ("seven", gold[:1]),
        ("biohd", gold[:1]),
        ("biohd1234", gold[:1]),
    ]:
        assert scheme(name).decode(scheme(name).encode(12, kept)) == set(kept)


def test_all_is_bounded_and_says_so():
    with pytest.warns(CrowdedSentenceWarning):
        assert 100 < len(seven.decode_all(["BD", "O"] * 100, 1000)) <= 2000
