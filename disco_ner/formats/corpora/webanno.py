"""WebAnno TSV 3, which INCEpTION exports: a line for each token, and columns for each layer's features."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from disco_ner.core import DiscoError, Document, Entity, Fragment, limits
from disco_ner.formats.corpora.chains import chains, joins_fragments
from disco_ner.formats.corpora.offsets import Annotation, document_from, from_utf16
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.io.tables import tabbed

_OFFSETS = re.compile(r"(\d{1,9})-(\d{1,9})")
_VALUE = re.compile(r"((?:\\.|[^\\|\[])+)(?:\[(\d+)(?:_(\d+))?\])?")  # and its ids, up to the next |
_ESCAPE, _ESCAPED = re.compile(r"\\(.)"), {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_LINGUISTIC = re.compile(r"dkpro\.core\.api\.(?:lexmorph|segmentation|syntax|transform|structure)\.")
_LABELS = ("value", "label", "type", "category", "tag", "class", "entity", "entitytype")
_CONCEPTS = ("identifier", "concept", "iri", "cui")
_FIRST_FEATURE = 3


@dataclass
class _Span:
    place: str
    layer: str
    start: int
    end: int
    features: dict[str, str] = field(default_factory=dict)


def recognises(source: Source) -> bool:
    return source.suffix in ("", ".tsv", ".txt") and source.head().lstrip(' \t\r\n"').startswith(
        "#FORMAT=WebAnno TSV 3"
    )


uses = recognises


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    for source in sources:
        with notices.one_document(source):
            yield _File(source, notices).document()


class _File:
    def __init__(self, source: Source, notices: Notices) -> None:
        self._source, self._notices = source, notices
        self._layers: list[tuple[str, str, list[str]]] = []  # the kind, name and features of each
        self._spans: dict[str, _Span] = {}
        self._links: list[tuple[str, str]] = []

    def document(self) -> Document:
        pieces, sentence, length = list[str](), list[str](), 0
        for place, line in self._source.lines(self._notices):
            cells = tabbed(line.lstrip(" "))
            if cells[0].startswith("#T_"):
                name, *features = cells[0].strip().partition("=")[2].split("|")
                self._layers.append((cells[0][3:5], name, list(filter(None, features)) or [""]))
            elif cells[0].startswith("#Text="):
                sentence.append(_unescaped("\t".join(cells).removeprefix("#Text=")))
            elif not cells[0].startswith("#"):
                start, _ = token = self._token(place, cells)
                if sentence:  # the file does not hold what lay between two sentences
                    if not length <= start <= limits.CHARACTERS:
                        raise DiscoError(
                            f"{place}: this sentence overlaps the one before. Export the file again."
                        )
                    pieces += " " * (start - length), "\n".join(sentence)
                    sentence, length = [], start + len(pieces[-1].encode("utf-16-le", "surrogatepass")) // 2
                self._take(place, cells, token)
        text = "".join(pieces)
        return document_from(
            self._source.id, text, list(self._annotations(text)), self._notices, counting_is_known=True
        )

    def _token(self, place: str, cells: Sequence[str]) -> Fragment:
        width = _FIRST_FEATURE + sum(len(features) for _, _, features in self._layers)
        if len(cells) < width or not (offsets := _OFFSETS.fullmatch(cells[1].strip())):
            raise DiscoError(
                f"{place}: a token's line has {width} columns, and offsets such as 0-4 in the second. Export "
                "the file again, since a spreadsheet turns those into dates."
            )
        return int(offsets[1]), int(offsets[2])

    def _take(self, place: str, cells: Sequence[str], token: Fragment) -> None:
        columns = iter(cells[_FIRST_FEATURE:])
        for kind, layer, features in self._layers:
            own = {name: _VALUE.findall(cell) for name in features if (cell := next(columns).strip()) != "_"}
            if not own:
                continue
            if kind == "RL":
                self._relate(place, cells[0].strip(), own)
            elif kind != "SP" or _LINGUISTIC.search(layer):
                self._notices.add("tokens' annotations in grammatical or coreference layers, left out", place)
            else:
                for name, values in own.items():
                    if name.startswith("ROLE_") or "." in name:
                        self._notices.add("links in slots, left out", place, "." in name)
                        continue
                    for value, number, _ in values:
                        key = _key(layer, cells[0].strip(), number)
                        span = self._spans.setdefault(key, _Span(place, layer, *token))
                        span.start, span.end = min(span.start, token[0]), max(span.end, token[1])
                        span.features |= {} if value in ("*", "_") else {name: _unescaped(value)}

    def _relate(self, place: str, token: str, columns: dict[str, list[tuple[str, str, str]]]) -> None:
        """A relation stands on the line of its target. Its last column names the token of its source."""
        *features, (base, origins) = columns.items()
        for at, (origin, first, second) in enumerate(origins):
            if any(joins_fragments(value) for _, values in features for value, _, _ in values[at : at + 1]):
                layer = base.removeprefix("BT_")
                self._links.append((_key(layer, origin, first), _key(layer, token, second)))
            else:
                self._notices.add("relations, left out", place)

    def _annotations(self, text: str) -> Iterator[Annotation]:
        following, ours = defaultdict(list), from_utf16(text)
        for first, second in self._links:
            if first not in self._spans or second not in self._spans:
                raise DiscoError(f"{self._source}: a relation leads to no span. Export the file again.")
            following[first].append(second)
        for chain in chains(list(self._spans), following, self._source.name):
            spans = [self._spans[key] for key in chain]
            features = {name: value for span in reversed(spans) for name, value in span.features.items()}
            concepts = [{"id": features.pop(name)} for name in list(features) if name.lower() in _CONCEPTS]
            named = next((name for name in features if name.lower() in _LABELS), None)
            label = features.pop(named) if named else spans[0].layer.rpartition(".")[2] or "Entity"
            fragments = ours([(span.start, span.end) for span in spans])
            yield Annotation(spans[0].place, Entity(label, fragments, concepts=concepts, attributes=features))


def _key(layer: str, token: str, number: str) -> str:
    """A span of one token that is alone there has no number."""
    return f"{layer} {token if number in ('', '0') else number}"


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), value)
