"""The units that the study deals into folds: posts, sentences, or groups of five sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sklearn.model_selection import StratifiedKFold

from disco_ner import DiscoError, Document, read
from disco_ner.corpus.labels import LabelChoice
from disco_ner.corpus.subsets import annotated_only
from disco_ner.text.sentences import sentence_ranges
from experiments import open_corpora, share_release

_GROUP = 5


def load(corpus: str, data: Path | None, edition: str | None, labels: str | None) -> list[Document]:
    """`corpus` is cadec, share or psytar, or the path of any corpus."""
    if corpus == "share":
        splits = share_release.load(data, edition)
        documents = [
            unit for report in (*splits.train, *splits.dev, *splits.test) for unit in in_groups(report)
        ]
    elif corpus == "cadec":
        documents, labels = open_corpora.cadec_posts(data or Path("data/CADEC.v2.zip")), labels or "ADR"
    elif corpus == "psytar":
        if data is None:
            raise DiscoError("Get PsyTAR's workbook from askapatient.com/research and pass PSYTAR=FILE.")
        documents, labels = list(read(data, "psytar")), labels or "ADR"
    else:
        documents = annotated_only(read(corpus), "refuse", "study")
    return list(LabelChoice.parse(labels).apply(documents))


def in_groups(report: Document) -> Iterator[Document]:
    """A group goes on past five sentences only to keep an entity whole."""
    starts = [start for start, _ in sentence_ranges(report.text)][_GROUP::_GROUP]
    cuts = [at for at in starts if not any(entity.start < at < entity.end for entity in report.entities)]
    for number, (start, end) in enumerate(zip([0, *cuts], [*cuts, len(report.text)], strict=True), 1):
        entities = [
            replace(entity, fragments=[(a - start, b - start) for a, b in entity.fragments])
            for entity in report.entities
            if start <= entity.start < end
        ]
        yield Document(f"{report.id}.{number}", report.text[start:end], entities)


def folds(units: Sequence[Document], count: int) -> list[tuple[list[int], list[int]]]:
    """The training and test units of each fold, stratified by whether a unit has a mention."""
    mentioning = [bool(unit.entities) for unit in units]
    if sum(mentioning) < count:
        raise DiscoError(f"{count} folds need as many documents with entities. Lower FOLDS.")
    dealt = StratifiedKFold(count, shuffle=True, random_state=1).split(mentioning, mentioning)
    return [(train.tolist(), test.tolist()) for train, test in dealt]
