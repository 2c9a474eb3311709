"""CADEC, TAC and Chia, with the labels and splits that the results use."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath

from disco_ner import DiscoError, Document, read
from disco_ner.corpus.labels import LabelChoice
from disco_ner.corpus.subsets import with_ids
from disco_ner.formats.lists import read_ids
from experiments.splits import Splits

CHIA_LABELS = (
    "Condition,Qualifier,Value,Drug,Procedure,Temporal,Measurement,Person,Observation,Reference_point,"
    "Negation,Multiplier,Mood,Device,Visit"
)


def cadec_posts(release: Path) -> list[Document]:
    _require(release, "Get CADEC.v2.zip from CSIRO (doi 10.4225/08/570FB102BDAD2) and pass CADEC=FILE.")
    return list(read(release))


def cadec(release: Path, lists: Path, labels: str | None = "ADR") -> Splits:
    """In the split of Dai et al. 2020, who use only the adverse reactions."""
    documents = list(LabelChoice.parse(labels).apply(cadec_posts(release)))
    _require(
        lists / "train.id",
        "Get train.id, dev.id and test.id from github.com/dainlp/acl2020-transition-discontinuous-ner "
        "and pass CADEC_SPLIT=DIR.",
    )
    train, dev, test = (
        list(with_ids(documents, read_ids(lists / f"{n}.id"))) for n in ("train", "dev", "test")
    )
    return Splits(train, dev, test)


def tac(release: Path) -> Splits:
    """The official test set. Dev is the training files whose sorted index is 3 modulo 7."""
    for part in ("train_xml", "gold_xml"):
        _require(release / part, "Get it from bionlp.nlm.nih.gov/tac2017adversereactions and pass TAC=DIR.")
    documents = list(read(release / "train_xml"))

    def file(document: Document) -> str:
        return document.id.rpartition(".")[0] + ".xml"

    held_out = set(sorted(set(map(file, documents)))[3::7])
    train, dev = ([d for d in documents if (file(d) in held_out) == side] for side in (False, True))
    return Splits(train, dev, list(read(release / "gold_xml")))


def chia(release: Path) -> Splits:
    """The 15 entity types. Of the sorted trial ids, index 8 modulo 10 is dev and 9 is test."""
    _require(release, "Get Chia without scope (doi 10.6084/m9.figshare.11855817) and pass CHIA=DIR.")
    documents = list(LabelChoice.parse(CHIA_LABELS).apply(read(release)))

    def trial(document: Document) -> str:
        return PurePosixPath(document.id).name.partition("_")[0]

    return _in_tenths(documents, trial)


def _in_tenths(documents: list[Document], group: Callable[[Document], str]) -> Splits:
    index = {name: number % 10 for number, name in enumerate(sorted(set(map(group, documents))))}
    train, dev, test = ([d for d in documents if index[group(d)] in part] for part in (range(8), [8], [9]))
    return Splits(train, dev, test)


def _require(path: Path, remedy: str) -> None:
    if not path.exists():
        raise DiscoError(f"{path} is not there. {remedy}")
