"""The UMLS Metathesaurus: English names from MRCONSO.RRF, and types from MRSTY.RRF."""

import sys
from collections.abc import Iterator, Sequence

from disco_ner.core import DiscoError
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.linking.terminology import Terminology

NAMES, TYPES = "MRCONSO", "MRSTY"
_CUI, _LANGUAGE, _TERM_STATUS, _STRING_TYPE, _IS_PREFERRED, _STRING, _SUPPRESS = 0, 1, 2, 4, 6, 14, 16
_TUI, _TYPE_NAME = 1, 3


def kind(source: Source) -> str | None:
    stem = source.path.stem.upper()
    return next((name for name in (NAMES, TYPES) if stem.startswith(name) and source.suffix == ".rrf"), None)


def read(sources: Sequence[Source], terminology: Terminology, notices: Notices) -> None:
    for source in (source for source in sources if kind(source) == NAMES):
        for place, fields in _records(source, 18, notices):
            if fields[_LANGUAGE] != "ENG":
                notices.add("names that are not English, left out", place)
            elif fields[_SUPPRESS] in ("O", "E", "Y"):
                notices.add("obsolete and suppressed names, left out", place)
            else:
                status = fields[_TERM_STATUS], fields[_STRING_TYPE], fields[_IS_PREFERRED]
                terminology.concept(fields[_CUI]).add_name(
                    fields[_STRING], preferred=status == ("P", "PF", "Y")
                )
    for source in (source for source in sources if kind(source) == TYPES):
        for _, fields in _records(source, 6, notices):
            if concept := terminology.concepts.get(fields[_CUI]):
                concept.add_types([sys.intern(fields[_TUI]), sys.intern(fields[_TYPE_NAME])])


def _records(source: Source, width: int, notices: Notices) -> Iterator[tuple[str, list[str]]]:
    for place, line in source.lines(notices):
        fields = line.strip().split("|")
        if len(fields) not in (width, width + 1):
            raise DiscoError(
                f"{place}: a line of this file has {width} fields, each ending in |. Get it again."
            )
        yield place, fields
