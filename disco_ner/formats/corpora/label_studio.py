"""Label Studio's JSON export. Regions are fragments, and each chain of one named relation is an entity."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from disco_ner.core import DiscoError, Document, Entity
from disco_ner.formats.corpora.chains import chains, joins_fragments
from disco_ner.formats.corpora.offsets import Annotation, document_from
from disco_ner.formats.notes.columns import Columns
from disco_ner.io import records
from disco_ner.io.notices import Notices
from disco_ner.io.records import Shape, shaped
from disco_ner.io.sources import Source
from disco_ner.io.tables import Row

ATTRIBUTE, CONCEPT, TRUE = "attribute_", "concept", "true"
"""In our configuration: how an attribute's control begins, the control of codes, and a flag's value."""

_UNNAMED, _NONE = "unnamed", "none"
_ADDRESS = re.compile(r"(/data/|(https?|s3|gs|azure-blob)://)\S+")


class _Span(Shape):
    start: int
    end: int
    text: str | None = None
    labels: list[str]
    attributes: dict[str, Any] = {}  # noqa: RUF012
    concepts: Sequence[str] = ()


class _Answer(Shape):
    """A choice, or typed text, for one region."""

    choices: Sequence[str] = ()
    text: Sequence[str] | str = ()


class _Result(Shape):
    type: str
    id: str = ""
    value: Any = None
    from_name: str = ""
    to_name: str = ""
    from_id: str = ""
    to_id: str = ""
    direction: str = "right"
    labels: list[str] | None = None


class _Annotation(Shape):
    result: list[_Result]
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(Shape):
    id: str | None = None
    data: dict[str, Any]
    annotations: Sequence[_Annotation] = ()
    predictions: Sequence[Any] = ()


@dataclass(frozen=True)
class Reader:
    columns: Columns = field(default_factory=Columns)

    def recognises(self, source: Source) -> bool:
        keys = records.first_keys(source)
        return ("data" in keys and not keys & {"text", "label"}) or {"annotation_id", "annotator"} <= keys

    def uses(self, source: Source) -> bool:
        return source.suffix in records.SUFFIXES

    def read(self, sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
        for source in sources:
            for number, (place, record) in enumerate(records.records(source, notices), 1):
                if isinstance(record, dict) and "annotation_id" in record and "data" not in record:
                    raise DiscoError(
                        f"{source}: JSON-MIN leaves out the relations. Export the project as JSON."
                    )
                with notices.one_document(place):
                    yield self._document(
                        shaped(_Task, record, place), f"{source.id}:{number}", place, notices
                    )

    def _document(self, task: _Task, fallback_id: str, place: str, notices: Notices) -> Document:
        names, values = list(task.data), list(task.data.values())
        at, id_at = (0, None) if len(names) == 1 else self.columns.find(Row(place, names), of_schema=True)
        if not isinstance(text := values[at], str):
            raise DiscoError(f"{place}: data.{names[at]} is no text. Name the field with --text-column.")
        if _ADDRESS.fullmatch(text):
            raise DiscoError(
                f"{place}: data.{names[at]} is only a file's address. Put the file's text there."
            )
        own_id = None if id_at is None else values[id_at]
        id = str(task.id or fallback_id if own_id is None else own_id)
        extra = {name: task.data[name] for number, name in enumerate(names) if number not in (at, id_at)}
        notices.add("predictions, left out", place, len(task.predictions))
        done = [annotation for annotation in task.annotations if not annotation.was_cancelled]
        for annotation in done:
            targets = {result.to_name for result in annotation.result if result.type == "labels"}
            elsewhere = targets & extra.keys() if len(targets) > 1 or "text" not in targets else set()
            if elsewhere:
                raise DiscoError(
                    f"{place}: a region lies in data.{min(elsewhere)}, which is not the note. Delete it, or "
                    "name that field with --text-column."
                )
        versions = [
            document_from(id, text, self._entities(one.result, text, place, notices), notices, extra=extra)
            for one in [one for one in done if one.ground_truth] or done
        ]
        if any(version != versions[0] for version in versions):
            raise DiscoError(
                f"{place}: the task's annotations disagree. Mark one as ground truth, or delete the others."
            )
        return versions[0] if versions else Document(id, text, extra=extra)

    def _entities(
        self, results: Sequence[_Result], text: str, place: str, notices: Notices
    ) -> list[Annotation]:
        spans: dict[str, _Span] = {}
        for number, result in enumerate(results):
            if result.type == "labels":
                span, key = shaped(_Span, result.value, place), result.id or f"#{number}"
                span.labels += spans[key].labels if key in spans else []
                notices.add("regions with no label, left out", place, not span.labels)
                spans[key] = span
        for result in (result for result in results if result.type not in ("labels", "relation")):
            own = result.type == "choices" or (result.type, result.from_name) == ("textarea", CONCEPT)
            if not own or result.id not in spans:
                notices.add("results that are no label, relation or region's choice, left out", place)
            elif result.type == "textarea":
                spans[result.id].concepts = [id.strip() for id in shaped(_Answer, result.value, place).text]
            elif choices := shaped(_Answer, result.value, place).choices:
                value = choices[0] if len(choices) == 1 else list(choices)
                spans[result.id].attributes[result.from_name.removeprefix(ATTRIBUTE)] = value == TRUE or value
        following: dict[str, list[str]] = defaultdict(list)
        for relation in (result for result in results if result.type == "relation"):
            ends = [relation.from_id, relation.to_id]
            if not self._joins(relation.labels or [_UNNAMED], place):
                notices.add("other relations, left out", place)
                continue
            if not all(end in spans for end in ends):
                raise DiscoError(f"{place}: a relation leads to no labelled region. Delete it.")
            if relation.direction == "bi":
                ends.sort(key=lambda end: spans[end].start)
            first, second = ends[::-1] if relation.direction == "left" else ends
            following[first].append(second)
        joined = chains(list(spans), following, place)
        return [one for chain in joined for one in _annotations([spans[key] for key in chain], text, place)]

    def _joins(self, names: Sequence[str], place: str) -> bool:
        if self.columns.relation:
            return self.columns.relation in names
        if any(map(joins_fragments, names)):
            return True
        raise DiscoError(
            f"{place}: cannot tell whether the relation {names[0]!r} joins fragments. Convert the file with "
            f"--relation NAME for the one that does, or --relation {_NONE}."
        )


READER = Reader()


def _annotations(chain: Sequence[_Span], text: str, place: str) -> Iterator[Annotation]:
    labels = set.intersection(*(set(filter(None, span.labels)) for span in chain))
    if len(chain) > 1 and not labels:
        raise DiscoError(
            f"{place}: the regions joined at offset {chain[0].start} have different labels. Give them one."
        )
    quote = " ".join(span.text or "" for span in chain) if all(span.text for span in chain) else None
    if quote and "\\n" not in text:  # Label Studio quotes a line break as a backslash and n
        quote = quote.replace("\\n", "\n")
    fragments, concepts = (
        [(s.start, s.end) for s in chain],
        [{"id": id} for s in chain for id in s.concepts if id],
    )
    attributes = {name: value for span in reversed(chain) for name, value in span.attributes.items()}
    for label in sorted(labels):
        yield Annotation(place, Entity(label, fragments, concepts=concepts, attributes=attributes), quote)
