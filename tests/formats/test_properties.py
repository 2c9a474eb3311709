"""DISCO_FUZZ_SECONDS=600 makes the test of damaged input run for that long, on new damage each time."""

import json
import os
import random
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from disco_ner import DiscoError, Document, Entity, Linker, read, write
from disco_ner.encoders.vectors import load_vectors
from tests.formats.exchange import ANAFORA, BIGBIO, BIOC, DOCCANO, WEBANNO, label_studio
from tests.samples import DATA, document, keys, workbook, zipped

_WRITTEN = {
    **{
        "jsonl": "a.jsonl",
        "parquet": "a.parquet",
        "bioc": "a.xml",
        "bioc-json": "a.json",
        "biohd": "a.conll",
    },
    **dict.fromkeys(("brat", "share", "cadec"), "a"),
}
_NOISE = (
    *(
        b"\0",
        b"\r",
        b"\n",
        b"\t",
        b" ",
        b'"',
        b",",
        b";",
        b"|",
        b"-",
        b"-1",
        b"9" * 5000,
        b"\xff",
        "²".encode(),
    ),
    *(b"[", b"{", b"<", b"&", b"null", b"[]", b"{}", b"1e999", b"true", b'""', b"\\ud800", b"\xef\xbb\xbf"),
)


@st.composite
def documents(draw, alphabet):
    text = draw(st.text(alphabet, max_size=30)).join("ab")
    inked = [at for at, character in enumerate(text) if not character.isspace()]
    starts = st.lists(st.sampled_from(inked), min_size=1, max_size=4)
    entities = [Entity("D", [(at, at + 1) for at in one]) for one in draw(st.lists(starts, max_size=3))]
    return Document("a", text, entities)


@pytest.mark.parametrize("format", ["jsonl", "parquet", "bioc", "bioc-json", "brat", "share"])
@given(data=st.data())
def test_text_and_entities_round_trip(format, data, tmp_path_factory):
    unusual = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufffe\uffff")
    original = data.draw(documents(unusual | st.sampled_from("\r\n\t <&|;")))
    path = tmp_path_factory.mktemp("trip") / _WRITTEN[format]
    write(original, path, format)
    (back,) = read(path)
    assert (back.text, [e.fragments for e in back.entities]) == (
        original.text,
        [e.fragments for e in original.entities],
    )


@given(
    st.text(
        st.characters() | st.sampled_from(["hip", " and ", "pain", "\n", "\ud800", "."]).map(lambda s: s[0])
    ),
    st.text(),
)
def test_any_text_gives_entities_inside_its_bounds(recognizer, before, after):
    text = f"{before} hip and knee pain {after}"
    for entity in recognizer.predict(text):
        assert entity.text == " ".join(text[start:end] for start, end in entity.fragments)
        assert 0 <= entity.start < entity.end <= len(text)


def _samples(folder):
    """Sets of files, each with what reads it."""
    note = document("Hip and knee pain.\nNo rash.", [(0, 3), (13, 17)], [(8, 17)])
    folders = sorted(DATA.glob("inputs/*/input"))
    for format, name in _WRITTEN.items():
        write(note, folder / format / name, format)
        folders.append(folder / format)
    corpora = [{f.relative_to(one): f.read_bytes() for f in one.rglob("*") if f.is_file()} for one in folders]
    corpora += [
        {"a.xml": BIOC},
        {"a.jsonl": BIGBIO},
        {"a.json": label_studio(("hip", "pain"))},
        {
            "a.jsonl": json.dumps(
                {"text": "a", "entities": [{"label": "D", "fragments": [[0, 1]], "score": 1}]}
            )
        },
        {"a.txt": "hip and knee pain\n0,0,3,3 D|2,3 D\n\n"},
        {
            "a.xml": '<Label drug="a"><Text><Section id="S1" name="b">hip pain</Section></Text><Mentions>'
            '<Mention id="M1" section="S1" type="D" start="0,4" len="3,4" str="hip pain"/></Mentions></Label>'
        },
        {"a.xlsx": workbook({"notes": [["id", "text"], [1, "rash"]]})},
        {"n": "hip and knee pain", "n.Schema.gold.completed.xml": ANAFORA},
        {"a.tsv": WEBANNO},
        {"a.jsonl": DOCCANO},
        {"a.zip": zipped({"a.txt": "rash", "a.ann": "T1\tD 0 4\trash\n"})},
    ]
    terminologies = [
        {"a.tsv": "id\tname\tparent\n1\thip pain|coxalgia\t2\n2\tpain\t\n"},
        *(
            {f.name: f.read_bytes() for f in one.iterdir()}
            for one in sorted(DATA.glob("terminologies/[io]*/input"))
        ),
        {"a.obo": '[Term]\nid: A:1\nname: rash\nsynonym: "exanthem" EXACT []\nis_a: A:2 ! skin\n'},
        {
            "MRCONSO.RRF": "C1|ENG|P|L1|PF|S1|Y|A1||||MSH|PT|D1|rash|0|N||\n",
            "MRSTY.RRF": "C1|T184|A2|Sign|AT1||\n",
        },
        {
            "sct2_Description_Snapshot-en.txt": "id\teffectiveTime\tactive\tmoduleId\t"
            "conceptId\tlanguageCode\ttypeId\tterm\t"
            "caseSignificanceId\n1\t20200131\t1\t2\t3\ten\t900000000000003001\tRash (finding)\t4\n"
        },
    ]
    vectors = [{"a.txt": "2 2\nhip 0.1 0.2\npain 0.3 0.4\n"}, {"a.bin": b"1 1\nhip \0\0\x80?\n"}]
    return [
        *((files, lambda path: keys(read(path))) for files in corpora),
        *((files, Linker.from_terminology) for files in terminologies),
        *((files, lambda path: load_vectors(path, 10, [])) for files in vectors),
    ]


def _damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(data))
        piece = rng.choice([b"", rng.choice(_NOISE), rng.randbytes(1), data[rng.randint(0, at) : at]])
        data = data[:at] + piece + data[at + rng.choice([0, 1, 1, 2, 5, 20, len(data)]) :]
    return data


def test_damaged_input_is_read_or_refused_with_our_own_error(tmp_path, files):
    seconds, began = float(os.environ.get("DISCO_FUZZ_SECONDS", "0")), time.monotonic()
    rng, samples, trials, crashes = random.Random(None if seconds else 1), _samples(tmp_path), 0, {}
    while trials < 20 * len(samples) or time.monotonic() < began + seconds:
        contents, reader = samples[number := trials % len(samples)]
        contents = {name: data.encode() if isinstance(data, str) else data for name, data in contents.items()}
        victim, trials = rng.choice(sorted(contents)), trials + 1
        folder = files(contents | {victim: (data := _damaged(contents[victim], rng))}, f"sample-{number}")
        try:
            with suppress(DiscoError):
                reader(folder / victim if len(contents) == 1 else folder)
        except Exception as error:
            crashes[str(victim), type(error).__name__] = (str(error)[:100], data[:300])
    assert not crashes
