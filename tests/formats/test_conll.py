import pytest

from disco_ner import DiscoError, Document, Entity, evaluate, read, write
from tests.samples import document

TABLE_1 = [
    document("Muscles are constantly quivering!", [(0, 7), (23, 32)], id="1"),
    document("I have pain in my hands and upper arms", [(7, 23)], [(7, 17), (28, 38)], id="2"),
]


def written(documents, scheme, folder):
    write(documents, folder / "a.conll", scheme)
    return (folder / "a.conll").read_text()


@pytest.mark.parametrize(
    ("scheme", "tags"),
    [
        ("biohd", "DB O O DI O O O HB HI HI DB O DB DI"),
        ("fuzzybio", "B I I I O O O B I I I I I I"),
        ("bio", "B O O B O O O B I I I O B I"),
    ],
)
def test_table_1_of_dirkson_et_al(scheme, tags, tmp_path):
    lines = [
        line for line in written(TABLE_1, scheme, tmp_path).splitlines() if line and "DOCSTART" not in line
    ]
    assert [line.split()[1].removesuffix("-D") for line in lines] == tags.split()


@pytest.mark.parametrize(
    "tagger",
    [
        lambda text: text,
        lambda text: text.replace("-DOCSTART-\tO\n", "").replace("\t", " NN O ").replace("\n", "\r\n"),
    ],
)
def test_what_a_tagger_gives_back_is_scored_against_the_original_gold(tagger, tmp_path):
    (tmp_path / "out.txt").write_bytes(tagger(written(TABLE_1, "biohd", tmp_path)).encode())
    assert evaluate(TABLE_1, read(tmp_path / "out.txt")).strict.f1 == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("hands", "[UNK]"), "out.conll:16: .* document 2 at character 18"),
        (("arms\tDI-D\n", ""), "character 34"),
        (("are\tO", "are"), "out.conll:4"),
    ],
)
def test_lost_tokens_are_an_error(change, message, tmp_path):
    (tmp_path / "out.conll").write_text(written(TABLE_1, "biohd", tmp_path).replace(*change))
    with pytest.raises(DiscoError, match=message):
        evaluate(TABLE_1, read(tmp_path / "out.conll"))


def test_losses_are_reported_and_labels_share_the_column(tmp_path, logged):
    entities = [Entity("D", [(0, 4), (16, 20)]), Entity("Site", [(0, 4)]), Entity("Grade", [(9, 15)])]
    lines = written([Document("a", "Legs are mildly sore", entities)], "biohd", tmp_path).split()
    assert lines[3::2] == ["DB-D", "O", "B-Grade", "DI-D"]
    assert "do not give back exactly: 1" in logged.text


def test_iobes(files):
    (found,) = read(files({"a.conll": "hip B-D\npain E-D\nrash S-D\n"}) / "a.conll")
    assert [entity.text for entity in found.entities] == ["hip pain", "rash"]


def test_a_filled_gap_opens_again_after_another_label(tmp_path):
    entities = [Entity("D", [(0, 4), (16, 20)]), Entity("Grade", [(9, 15)])]
    lines = written([Document("a", "Legs are mildly sore", entities)], "fuzzybio", tmp_path).split()
    assert lines[3::2] == ["B-D", "I-D", "B-Grade", "B-D"]
