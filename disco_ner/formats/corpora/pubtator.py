"""PubTator's text format, as of BC5CDR: a title, an abstract, and a line for each mention."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from disco_ner.core import DiscoError, Document, Entity
from disco_ner.formats.corpora.offsets import Annotation, document_from
from disco_ner.formats.corpora.passages import concepts_in
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.io.tables import tabbed

_SUFFIXES = (".txt", ".pubtator", ".tsv")
_PASSAGE = re.compile(r"([^\s|]+)\|[a-z]\|(.*)", re.DOTALL)
_TITLE = re.compile(r'\s*"?[^\s|]+\|t\|')
_OFFSET = re.compile(r"\d{1,12}")


def recognises(source: Source) -> bool:
    return source.suffix in ("", *_SUFFIXES) and bool(_TITLE.match(source.head()))


def uses(source: Source) -> bool:
    return source.suffix == ".pubtator" or recognises(source)


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    for source in sources:
        lines = ((place, tabbed(line)) for place, line in source.lines(notices))
        for id, own in groupby(lines, lambda line: line[1][0].partition("|")[0].strip()):
            with notices.one_document(source):
                yield _document(id, own, notices)


def _document(id: str, lines: Iterable[tuple[str, list[str]]], notices: Notices) -> Document:
    passages, annotations = [], []
    for place, cells in lines:
        if passage := _PASSAGE.fullmatch("\t".join(cells).lstrip()):
            passages.append(passage[2])
        elif passages and len(cells) >= 5 and all(map(_OFFSET.fullmatch, cells[1:3])) and cells[4].strip():
            concepts = concepts_in("".join(cells[5:6]))
            entity = Entity(cells[4].strip(), [(int(cells[1]), int(cells[2]))], concepts=concepts)
            notices.add("words of a composite mention's parts, left out", place, any(cells[6:]))
            annotations.append(Annotation(place, entity, cells[3]))
        elif passages and len(cells) >= 4 and not _OFFSET.fullmatch(cells[1]):
            notices.add("relations, left out", place)
        else:
            raise DiscoError(
                f"{place}: this is not a PubTator line. Under ID|t|title and ID|a|abstract, a mention is "
                "that ID, start, end, text and type, with tabs between them."
            )
    return document_from(id, "\n".join(passages), annotations, notices)
