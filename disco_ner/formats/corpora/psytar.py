"""PsyTAR's workbook. Each sentence is a document, and its mentions are strings with no offsets."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from disco_ner.core import DiscoError, Document, Entity, Fragment
from disco_ner.io import tables, workbooks
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.io.tables import Row, Rows
from disco_ner.text.tokens import token_ranges, words_of

_LABELS = ("ADR", "WD", "SSI", "DI")
_SENTENCES = "Sentence_Labeling"
_CUI = re.compile(r"C\d{7}")


def is_release(source: Source) -> bool:
    return uses(source) and tables.plain(_SENTENCES) in map(tables.plain, workbooks.sheets(source))


def uses(source: Source) -> bool:
    return source.suffix in workbooks.SUFFIXES


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    for source in sources:
        sheets = {tables.plain(name): rows for name, rows in workbooks.sheets(source).items()}
        texts: dict[str, str] = {}
        for id, header, row in _keyed(source, sheets, _SENTENCES, notices):
            text = row.cell(header.column("sentences"))
            notices.add("sentence numbers used twice, of which the first stands", row.place, id in texts)
            texts.setdefault(id, text)
        entities: dict[str, list[Entity]] = defaultdict(list)
        for label in _LABELS:
            concepts = _concepts(source, sheets, label, notices)
            for id, header, row in _keyed(source, sheets, f"{label}_Identified", notices):
                columns = [
                    at for at, name in enumerate(header.cells) if re.fullmatch(rf"{label}\d+", name.strip())
                ]
                text = texts.setdefault(id, row.cell(header.column("sentences")))
                for mention in filter(None, (row.cell(at).strip() for at in columns)):
                    if fragments := _located(mention, text):
                        entities[id].append(
                            Entity(label, fragments, concepts=concepts[id, tables.plain(mention)])
                        )
                    else:
                        notices.add("mentions with a word that their sentence lacks, left out", row.place)
        for id, text in texts.items():
            yield Document(id, text, entities[id])


def _keyed(
    source: Source, sheets: Mapping[str, Rows], name: str, notices: Notices
) -> Iterator[tuple[str, Row, Row]]:
    """For each row of a sheet: the id of its sentence, the sheet's header, and the row."""

    def key_columns(row: Row) -> list[int | None]:
        return [row.column("drug_id"), row.column("sentence_index", "sentence_id")]

    readings = [rows for title, rows in sheets.items() if title == tables.plain(name)]
    table = tables.under_header(readings, lambda row: None not in key_columns(row), notices)
    if table is None:
        raise DiscoError(
            f"{source}: there is no sheet {name} with the columns drug_id and sentence_index. Use the "
            "workbook as it was released."
        )
    header, rows = table
    columns = key_columns(header)
    for row in rows:
        key = [row.cell(column).strip() for column in columns]
        if all(key):
            yield ".".join(key), header, row
        else:
            notices.add("rows that name no sentence, left out", row.place)


def _concepts(
    source: Source, sheets: Mapping[str, Rows], label: str, notices: Notices
) -> dict[tuple[str, str], list[dict[str, str]]]:
    """The first UMLS concept of each mention string in each sentence, if the workbook maps them."""
    concepts: dict[tuple[str, str], list[dict[str, str]]] = defaultdict(list)
    if tables.plain(f"{label}_Mapped") in sheets:
        for id, header, row in _keyed(source, sheets, f"{label}_Mapped", notices):
            if cui := _CUI.search(row.cell(header.column("UMLS1"))):
                concepts[id, tables.plain(row.cell(header.column(f"{label}s", label)))] = [{"id": cui[0]}]
    return concepts


def _located(mention: str, text: str) -> list[Fragment]:
    """The mention's words where they lie closest together: in its order if they can be, else in any."""
    tokens = token_ranges(text)
    words = [text[start:end].lower() for start, end in tokens]
    wanted = [word.lower() for word in words_of(mention) if word.isalnum() or word.lower() in words]
    if not wanted or not set(wanted) <= set(words):
        return []
    places = [[at for at, other in enumerate(words) if other == word] for word in wanted]
    ordered, unordered = [], []
    for first in places[0]:
        chain = [first]
        for options in places[1:]:
            chain.append(next((at for at in options if at > chain[-1]), len(words)))
        ordered += [chain] * (chain[-1] < len(words))
        unordered.append([min((abs(at - first), at) for at in options)[1] for options in places])
    best = sorted(set(min(ordered or unordered, key=lambda chain: max(chain) - min(chain))))
    starts = [at for at in best if at - 1 not in best]
    ends = [at for at in best if at + 1 not in best]
    return [(tokens[start][0], tokens[end][1]) for start, end in zip(starts, ends, strict=True)]
