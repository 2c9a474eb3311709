"""The problem list: for each note or patient, a row for each concept, with what its mentions say."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from typing import Any, NamedTuple

from disco_ner.core import DiscoError, Document, Entity, assertion_of, counted, each_document, id_of, log
from disco_ner.core.attributes import is_past, is_someone_elses
from disco_ner.summary.fields import date_of, group_of
from disco_ner.text.plain import Plain
from disco_ner.text.snippets import snippet

AFFIRMED, POSSIBLE, DENIED, HYPOTHETICAL, SOMEONE_ELSES = STATUSES = (
    "affirmed",
    "possible",
    "denied",
    "hypothetical",
    "someone else's",
)
_STATUS = {"present": AFFIRMED, "possible": POSSIBLE, "absent": DENIED, "hypothetical": HYPOTHETICAL}
_CONTEXT = 90  # characters on each side of a mention


class Evidence(NamedTuple):
    """One mention. `date` is its note's, in ISO form with any time. `past` means given as history.

    `context` is the words around it, in pieces of which every second one is a fragment of the mention.
    """

    note: str
    fragments: Sequence[Sequence[int]]
    text: str
    label: str
    status: str
    past: bool
    date: str | None
    context: Sequence[str]
    concept: Mapping[str, Any]


@dataclass(frozen=True)
class Problem:
    """One concept, or one wording that has none, in the note or patient that `group` names.

    Its `evidence` is in order of date, and then of the input.
    """

    group: str
    evidence: Sequence[Evidence]

    @property
    def concept_id(self) -> str | None:
        return id_of(self.evidence[0].concept) or None

    @property
    def name(self) -> str:
        """The concept's name, or else the first mention's words."""
        return str(self.evidence[0].concept.get("name") or self.evidence[0].text)

    @property
    def counts(self) -> Mapping[str, int]:
        """How many mentions have each status."""
        return {status: sum(one.status == status for one in self.evidence) for status in STATUSES}

    @property
    def status(self) -> str:
        """Affirmed if any mention is. Else the last doubt or denial decides, as in "?PE ... no PE"."""
        said = [one.status for one in self.evidence]
        weighed = [status for status in said if status in (POSSIBLE, DENIED)]
        return weighed[-1] if weighed and AFFIRMED not in said else min(said, key=STATUSES.index)

    @property
    def conflict(self) -> bool:
        """Whether its mentions disagree on whether the patient has it."""
        return len({one.status for one in self.evidence} & {AFFIRMED, POSSIBLE, DENIED}) > 1

    @property
    def past(self) -> bool:
        """Whether all the mentions of its status give it as history. That does not mean that it is over."""
        status = self.status
        return all(one.past for one in self.evidence if one.status == status)

    @property
    def dates(self) -> tuple[date | None, date | None]:
        """The first and the last."""
        days = [datetime.fromisoformat(one.date).date() for one in self.evidence if one.date]
        return min(days, default=None), max(days, default=None)


def problems(
    documents: Iterable[Document] | Document,
    *,
    group_by: str | None = None,
    date_field: str | None = None,
    date_format: str | None = None,
) -> Iterator[Problem]:
    """The problems of each note, or of the notes that share a value of the field `group_by`, lazily.

    A note's date is in `date_field`, or in a field with a usual name. `date_format` is `strptime`'s.
    """
    groups = _mentions(each_document(documents), group_by, date_field, date_format)
    for group, mentions in _gathered(groups) if group_by else groups:
        rows: dict[tuple[str, ...], list[Evidence]] = {}
        for one in sorted(mentions, key=lambda one: one.date or ""):
            key = (id_of(one.concept),) if one.concept else (one.label, one.text.casefold())
            rows.setdefault(key, []).append(one)
        listed = [Problem(group, evidence) for evidence in rows.values()]
        yield from sorted(listed, key=lambda row: (STATUSES.index(row.status), row.concept_id is None))


Group = tuple[str, list[Evidence]]


def _mentions(
    documents: Iterable[Document], group_by: str | None, date_field: str | None, date_format: str | None
) -> Iterator[Group]:
    tally: Counter[str] = Counter()
    for document in documents:
        if not document.annotated:
            raise DiscoError(
                f"Document {document.id} is a bare note. Find its entities first: "
                "disco-ner predict NOTES --terminology icd10cm -o found.jsonl"
            )
        group = group_of(document, group_by) if group_by else document.id
        day, plain = date_of(document, date_field, date_format), Plain.of(document.text)
        tally.update(notes=1, empty=not document.entities, dated=bool(day), entities=len(document.entities))
        tally.update(judged=any(e.attributes for e in document.entities))
        tally.update(coded=any(e.concepts for e in document.entities))
        yield group, [one for e in document.entities for one in _evidence(document.id, e, plain, day)]
    if tally["empty"]:
        log.info("No row comes from %s with no entities.", counted(tally["empty"], "note"))
    if date_field and tally["notes"] and not tally["dated"]:
        log.warning("No note has a date in %r. Check --date-field.", date_field)
    if tally["entities"] and not tally["judged"]:
        log.warning("No entity has attributes, so all count as affirmed. disco-ner qualify gives them.")
    if tally["entities"] and not tally["coded"]:
        log.warning("No entity has a concept, so the rows are wordings. disco-ner link gives concepts.")


def _evidence(note: str, entity: Entity, plain: Plain, day: datetime | None) -> Iterator[Evidence]:
    said = entity.attributes
    status = SOMEONE_ELSES if is_someone_elses(said) else _STATUS[assertion_of(said)]
    words = re.sub(r"\s+", " ", plain.quote(entity.fragments))
    context = snippet(plain.text, plain.plain(entity.fragments), _CONTEXT)
    when = day.isoformat(" ")[:19].removesuffix(" 00:00:00") if day else None
    for concept in {id_of(concept): concept for concept in entity.chosen_concepts}.values() or [{}]:
        yield Evidence(
            note, entity.fragments, words, entity.label, status, is_past(said), when, context, concept
        )


def _gathered(groups: Iterable[Group]) -> Iterator[Group]:
    """Each group once, in order of its first note. Its notes may lie anywhere, so they wait on disk."""
    with closing(sqlite3.connect("", check_same_thread=False)) as waiting:  # a private file that has no name
        waiting.execute("CREATE TABLE notes (name TEXT, mentions TEXT)")
        rows = ((json.dumps(group), json.dumps(mentions, default=str)) for group, mentions in groups)
        waiting.executemany("INSERT INTO notes VALUES (?, ?)", rows)
        query = "SELECT name, mentions FROM notes ORDER BY min(rowid) OVER (PARTITION BY name), rowid"
        for name, notes in groupby(waiting.execute(query), lambda row: row[0]):
            yield json.loads(name), [Evidence(*one) for _, mentions in notes for one in json.loads(mentions)]
