"""What a review keeps on disk: the accepted notes in the output, and all other work in a file beside it.

That file is SQLite. It has each note's entities under a digest of its id and text, but no note's text.
"""

import io
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from secrets import token_urlsafe

from disco_ner.core import DiscoError, Document, Entity
from disco_ner.formats.corpora import jsonl
from disco_ner.formats.reading import read
from disco_ner.io.atomic import output_stream
from disco_ner.io.journal import digest, entity_of, row_of
from disco_ner.io.notices import Notices

FORMAT_VERSION = 1
_TABLES = f"""
CREATE TABLE IF NOT EXISTS drafts (note TEXT PRIMARY KEY, revision INTEGER, entities TEXT);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value);
PRAGMA user_version = {FORMAT_VERSION};
"""


def key_of(document: Document) -> str:
    return digest(document.id, document.text)


class Store:
    """Each method returns only once its change is on disk. The caller holds the output's lock."""

    def __init__(self, output: Path) -> None:
        self._output, self._lines, self._stamp = output, dict[str, bytes](), (0, 0)
        self.accepted: dict[str, Document] = {}
        self._reread()
        (file := Path(f"{output}.review")).touch(0o600)
        try:
            self._database = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
            if self._database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise DiscoError(f"{file}: a newer disco-ner wrote this. Upgrade disco-ner.")
            self._database.executescript(_TABLES)
            self.drafts = {
                key for (key,) in self._database.execute("SELECT note FROM drafts WHERE entities NOTNULL")
            }
        except sqlite3.DatabaseError:
            raise DiscoError(
                f"{file} is damaged. Delete it: the accepted notes are safe in {output}."
            ) from None
        self.token = str(self.fact("token") or self.remember("token", token_urlsafe(24)))

    def close(self) -> None:
        self._database.close()

    def fact(self, name: str) -> str | None:
        return (
            self._database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone() or [None]
        )[0]

    def remember(self, name: str, value: str) -> str:
        self._database.execute("REPLACE INTO facts VALUES (?, ?)", [name, value])
        return value

    def draft(self, key: str) -> tuple[int, Sequence[Entity] | None]:
        """How often the note has changed, and its entities, if they changed since it was accepted."""
        found = self._database.execute(
            "SELECT revision, entities FROM drafts WHERE note = ?", [key]
        ).fetchone()
        revision, rows = found or (0, None)
        return revision, None if rows is None else list(map(entity_of, json.loads(rows)))

    def save(self, key: str, revision: int, entities: Sequence[Entity] | None) -> None:
        rows = None if entities is None else json.dumps(list(map(row_of, entities)), default=str)
        self._database.execute("REPLACE INTO drafts VALUES (?, ?, ?)", [key, revision, rows])
        (self.drafts.discard if entities is None else self.drafts.add)(key)

    def accept(self, document: Document, revision: int) -> None:
        """A person has vouched for the entities, so they lose the model's scores."""
        self._reread()
        key, gold = (
            key_of(document),
            replace(document, entities=list(map(_unscored, document.entities)), annotated=True),
        )
        lines = self._lines | {key: _line(gold)}
        with output_stream(self._output) as stream:
            stream.writelines(lines.values())
        self._lines, self.accepted[key], self._stamp = lines, gold, self._now()
        self.save(key, revision, None)

    def _now(self) -> tuple[int, int]:
        return (
            ((status := self._output.stat()).st_mtime_ns, status.st_size) if self._output.exists() else (0, 0)
        )

    def _reread(self) -> None:
        """Whatever the output holds stays, even if it came from other notes or was changed by hand."""
        if (stamp := self._now()) == self._stamp or not self._output.exists():
            return
        documents = list(read(self._output, "jsonl")) if stamp[1] else []
        accepted = {key_of(document): document for document in documents}
        if len(accepted) < len(documents) or not all(map(_is_vouched_for, documents)):
            raise DiscoError(
                f"{self._output} holds predictions, bare notes or repeats, and not the notes that a review "
                "accepted. Name another output."
            )
        self.accepted, self._stamp = accepted, stamp
        self._lines = {key: _line(document) for key, document in accepted.items()}


def _is_vouched_for(document: Document) -> bool:
    return document.annotated and all(entity.score is None for entity in document.entities)


def _unscored(entity: Entity) -> Entity:
    concepts = [
        {n: v for n, v in c.items() if n not in ("score", "probability", "rank")}
        for c in entity.chosen_concepts
    ]
    return replace(entity, score=None, concepts=concepts, attribute_probabilities={})


def _line(document: Document) -> bytes:
    jsonl.write([document], stream := io.BytesIO(), Notices())
    return stream.getvalue()
