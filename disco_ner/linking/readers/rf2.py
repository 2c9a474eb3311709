"""SNOMED CT's RF2 release. A concept's type is the tag that ends its fully specified name."""

import re
import sys
from collections.abc import Iterator, Sequence

from disco_ner.core import DiscoError
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.linking.terminology import Terminology

NAMES = "description"
_FILE = re.compile(r"x?sct2_(description|relationship|concept)_", re.IGNORECASE)
_FULLY_SPECIFIED, _IS_A = "900000000000003001", "116680003"
_TAGGED = re.compile(r"(.+) \(([^()]+)\)")


def kind(source: Source) -> str | None:
    return match[1].lower() if (match := _FILE.match(source.path.name)) else None


def read(sources: Sequence[Source], terminology: Terminology, notices: Notices) -> None:
    """Add a release's concepts. Any Snapshot files are enough, since Full and Delta files repeat them."""
    sources = [source for source in sources if "snapshot" in source.path.name.lower()] or sources
    retired = {id for active, (id,) in _latest(sources, "concept", ["id"], notices) if not active}
    left_out = 0
    for active, (id, type, term) in _latest(sources, NAMES, ["conceptId", "typeId", "term"], notices):
        if not active or id in retired:
            left_out += 1
        elif type == _FULLY_SPECIFIED and (tagged := _TAGGED.fullmatch(term)):
            terminology.concept(id).add_name(tagged[1], preferred=True)
            terminology.concept(id).add_types([sys.intern(tagged[2])])
        else:
            terminology.concept(id).add_name(term)
    notices.add("names that are inactive, or whose concept is, left out", sources[0].path.parent, left_out)
    columns = ["sourceId", "typeId", "destinationId"]
    for active, (id, type, parent) in _latest(sources, "relationship", columns, notices):
        if active and type == _IS_A and id in terminology.concepts:
            terminology.concepts[id].add_parents([parent])


def _latest(
    sources: Sequence[Source], wanted: str, columns: Sequence[str], notices: Notices
) -> Iterator[tuple[bool, Sequence[str]]]:
    """Whether each component is active, and its columns, in its newest version."""
    newest: dict[str, tuple[str, ...]] = {}
    for source in (source for source in sources if kind(source) == wanted):
        lines = source.lines(notices)
        place, first = next(lines, (f"{source}:1", ""))
        header, needed = first.strip().split("\t"), ["id", "effectiveTime", "active", *columns]
        if missing := [name for name in needed if name not in header]:
            raise DiscoError(f"{place}: the header has no {missing[0]}. Use the file as it was released.")
        id, *others = map(header.index, needed)
        for place, line in lines:
            fields = line.split("\t")
            if len(fields) != len(header):
                raise DiscoError(
                    f"{place}: this line does not fit the header. Use the file as it was released."
                )
            version = tuple(sys.intern(fields[column].strip()) for column in others)
            newest[fields[id]] = max(version, newest.get(fields[id], ()))
    return ((active == "1", values) for _, active, *values in newest.values())
