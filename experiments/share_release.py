"""From a ShARe download, packed or unpacked, to train, dev and test.

The 2013 training and test reports unpack into folders of one name, so a report's part is decided
by where its annotations lie, never by where its text does.
"""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from disco_ner import DiscoError, Document
from disco_ner.core.errors import some_of
from disco_ner.corpus.subsets import split
from disco_ner.formats.corpora import share
from disco_ner.formats.notes import plain
from disco_ner.formats.reading import Corpus
from disco_ner.io.finding import sources_in
from disco_ner.io.sources import Source
from experiments.splits import Splits

log = logging.getLogger("disco_ner.experiments")

HOW_TO_GET = (
    "ShARe needs a credentialed PhysioNet account and a signed data use agreement. Download "
    "physionet.org/content/shareclefehealth2013/1.0 or physionet.org/content/shareclefehealth2014task2/1.0 "
    "and run: make train-share SHARE=DIR\n"
    "Open alternatives: make train-tac, make train-chia, and (non-commercial use) make train-cadec."
)


@dataclass(frozen=True)
class Part:
    """A pattern for the paths of a part's annotation files, and the counts that others report."""

    pattern: str
    reports: int | None = None
    mentions: int | None = None


PARTS = {
    "2013 train": Part(r"allsaved|task1trainsetgold|\.knowtator\.xml$", 199, 5821),
    "2013 test": Part(r"gold_sn2012", 99, 5340),
    "2014 train": Part(r"training_pipedelimited", 298),
    "2014 test": Part(r"test_data_gold", 133),
    # SemEval's earlier 2015 release repeats its mentions under subtask-c.
    "semeval train": Part(r"^(?!.*subtask-c)(.*/)?train/"),
    "semeval devel": Part(r"^(?!.*subtask-c)(.*/)?devel/"),
    "semeval test": Part(r"^(?!.*subtask-c)(.*/)?test/"),
}

# Each edition's ways to fill train, dev and test, best first. Without a dev part, some of train is held out.
EDITIONS: dict[str, list[tuple[str, str | None, str]]] = {
    "2013": [("2013 train", None, "2013 test")],
    "2014": [("2014 train", None, "2014 test")],
    "semeval": [("semeval train", "semeval devel", "semeval test"), ("semeval train", None, "semeval devel")],
    "paper": [("2013 train", "2013 test", "2014 test"), ("semeval train", "semeval devel", "semeval test")],
}

# The training reports that Dai et al. 2020 hold out.
DEV_REPORTS = {
    "2013 train": """00098-016139 00414-104513 01234-029456 06445-096221 07352-013977 07429-001857
        07514-025655 07761-036998 08380-043167 08951-002958 10612-047357 15013-102321 16093-011230
        17336-021181 17451-147855 19709-026760 21273-244548 22566-151087 25003-338492""",
    "2014 train": """00211-027889 01455-067052 02916-100844 04082-167766 04269-027967 04303-005081
        07726-023607 07786-029701 08870-061373 09569-067879 09622-087101 09963-257487 10689-110055
        13101-048474 14108-340203 14835-325902 15295-348292 15751-026988 16055-152402 17336-021181
        19791-003873 20223-103427 20442-023289 21115-101632 22230-040122 23039-078076 23590-017830
        23969-299900 26563-387055""",
}


def load(download: Path | None, edition: str | None = None) -> Splits:
    """Without `edition`, the first that the download holds in full."""
    if download is None or not download.exists():
        raise DiscoError(
            f"{'No corpus was named' if download is None else f'{download} is not there'}. {HOW_TO_GET}"
        )
    if edition is not None and edition not in EDITIONS:
        raise DiscoError(f"There is no edition {edition!r}. Choose from: {', '.join(EDITIONS)}.")
    texts: list[Source] = []
    annotations: dict[str, list[Source]] = {}
    for source in sources_in(download, unpack=True):
        if share.recognises(source):
            annotations.setdefault(_part_of(source), []).append(source)
        elif source.suffix in plain.SUFFIXES:
            texts.append(source)
    annotations.pop("", None)

    ways = [way for name in ([edition] if edition else EDITIONS) for way in EDITIONS[name]]
    way = next((way for way in ways if all(part in annotations for part in way if part)), None)
    if way is None:
        needed = "; or ".join(dict.fromkeys(", ".join(filter(None, way)) for way in ways))
        raise DiscoError(
            f"{download} holds annotations for: {', '.join(annotations) or 'no part of ShARe'}. "
            f"These are needed: {needed}.\n{HOW_TO_GET}"
        )
    train, test = (_read(part, annotations[part], texts) for part in (way[0], way[2]))
    if both := sorted({d.id for d in train} & {d.id for d in test}):
        raise DiscoError(
            f"{some_of(both)} are in both {way[0]} and {way[2]}. Keep one release in {download}."
        )
    train, dev = (train, _read(way[1], annotations[way[1]], texts)) if way[1] else _hold_out(way[0], train)
    log.info("Split: %d train, %d dev and %d test reports (%s).", len(train), len(dev), len(test), way[2])
    single_pipe = any(entity.attributes for document in test for entity in document.entities)
    return Splits(train, dev, test, "share-single" if single_pipe else "share")


def _part_of(source: Source) -> str:
    path = str(source.path).lower()
    if "default_values" in path:  # the 2014 test input, whose attributes are blanks
        return ""
    return next((name for name, part in PARTS.items() if re.search(part.pattern, path)), "")


def _read(name: str, annotations: Sequence[Source], texts: Sequence[Source]) -> list[Document]:
    """A report that several releases hold is taken from the one nearest its annotations."""
    copies: dict[str, list[Source]] = {}
    for text in texts:
        copies.setdefault(share.report_id(text.path.name), []).append(text)
    year_2013 = name.startswith("2013")
    chosen = []
    for sources in copies.values():
        own = [s for s in sources if ("allreports" in str(s.path).lower()) == year_2013]
        chosen += own or sources
    documents = [d for d in Corpus(name, "share", [*annotations, *chosen]) if d.annotated]

    part, mentions = PARTS[name], sum(len(document.entities) for document in documents)
    log.info("%s: %d reports and %s mentions.", name, len(documents), f"{mentions:,}")
    for what, found, expected in (
        ("reports", len(documents), part.reports),
        ("mentions", mentions, part.mentions),
    ):
        if expected not in (None, found):
            log.warning("%s should have %d %s, not %d. Is the download whole?", name, expected, what, found)
    return documents


def _hold_out(name: str, documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    listed = tuple(DEV_REPORTS.get(name, "").split())
    if dev := [document for document in documents if document.id.startswith(listed)]:
        return [document for document in documents if not document.id.startswith(listed)], dev
    log.warning("%s has no published dev reports here, so a seeded tenth is held out.", name)
    train, dev = split(documents, [0.9, 0.1], seed=1)
    return train, dev
