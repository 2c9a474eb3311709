"""CADEC's release: texts in text/, their brat entities in original/, and concepts in sct/ and meddra/."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from disco_ner.core import DiscoError, Document, id_of
from disco_ner.formats.corpora import brat
from disco_ner.formats.corpora.folder import create, note_lost_fields
from disco_ner.formats.corpora.offsets import Annotation
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source

_FOLDERS = {("text", ".txt"), ("original", ".ann")}
_NO_CONCEPT = "CONCEPT_LESS"
_LINE = re.compile(r"T(T\d+)\s+([^\t]*?)[ |]+(\d{1,7} \d{1,7}(?:;\d{1,7} \d{1,7})*)(?: *\t.*| {3}.*| *)")
_ID = r"[^\s|+/]+"
_CONCEPT = re.compile(rf"({_ID})(?: *\|([^|]*)\|?| +(?!or )[^|+/]+\|?)?(?: *\([^)]*\))? *(?:[+/]|or\b)? *")


def is_release(sources: Sequence[Source]) -> bool:
    found = {_place(source) for source in sources}
    return found >= _FOLDERS and ("original", ".txt") not in found


@dataclass(frozen=True)
class Release:
    """Reads and writes the release, with the concepts of the folder that `concepts` names."""

    concepts: str

    def uses(self, source: Source) -> bool:
        return _place(source) in (*_FOLDERS, (self.concepts, ".ann"))

    def read(self, sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
        linked = {s.path.stem: s for s in sources if s.path.parent.name == self.concepts}
        others = [s for s in sources if s.path.parent.name != self.concepts]
        annotated = {s.path.stem for s in others if s.suffix == ".ann"}
        for id, source in linked.items():
            if id not in annotated:
                raise DiscoError(f"{source}: its entities, original/{id}.ann, are missing. Put them back.")
        return brat.read(
            [replace(s, path=PurePosixPath(s.path.name)) for s in others],
            notices,
            lambda id, found: _with_concepts(found, linked[id], notices) if id in linked else found,
        )

    def write(self, documents: Iterable[Document], folder: Path, notices: Notices) -> None:
        named = self.concepts == "sct"
        for document in documents:
            with notices.one_document(document.id):
                note_lost_fields(document, notices, concept_fields=["name"] * named)
                id = re.sub(r"[/\\]", "_", document.id)
                notices.add("ids with /, written with _", document.id, id != document.id)
                bare = replace(document, entities=[replace(e, concepts=()) for e in document.entities])
                marks = {f"original/{id}.ann": "".join(brat.lines(bare, notices))}
                lines = []
                for number, entity in enumerate(document.entities, 1):
                    held = [c for c in entity.chosen_concepts if re.fullmatch(_ID, id_of(c))]
                    notices.add(
                        "concepts whose id has a space, |, + or /",
                        id,
                        len(entity.chosen_concepts) - len(held),
                    )
                    field = " + ".join(_spelt(concept, named) for concept in held) or _NO_CONCEPT
                    lines.append(f"TT{number}\t{field} {brat.located(document.text, entity)}\n")
                marks[f"{self.concepts}/{id}.ann"] = "".join(lines)
                create(
                    folder,
                    document,
                    {f"text/{id}.txt": document.text} | (marks if document.annotated else {}),
                )


SNOMED, MEDDRA = Release("sct"), Release("meddra")


def _with_concepts(found: dict[str, Annotation], source: Source, notices: Notices) -> dict[str, Annotation]:
    """Add the concepts in a file to the annotations. Its line TTn belongs to entity Tn."""
    found = dict(found)
    for place, line in source.lines(notices):
        match = _LINE.fullmatch(line.strip())
        if not match or _CONCEPT.sub("", match[2]).strip():
            raise DiscoError(
                f"{place}: this is not a concept line. Write it as TT1<tab>CODE | NAME | 0 6;14 21<tab>text."
            )
        annotation = found.get(match[1])
        offsets = sorted(map(int, re.findall(r"\d+", match[3])))
        if annotation is None or offsets != sorted(at for f in annotation.entity.fragments for at in f):
            notices.add("concept lines that fit no entity of their number, left out", place)
            continue
        concepts = [
            {"id": id, **({"name": name.strip()} if name.strip() else {})}
            for id, name in _CONCEPT.findall(match[2])
            if id != _NO_CONCEPT
        ]
        entity = replace(annotation.entity, concepts=[*annotation.entity.concepts, *concepts])
        found[match[1]] = replace(annotation, entity=entity)
    return found


def _spelt(concept: Mapping[str, Any], named: bool) -> str:
    name = " ".join(str(concept.get("name", "")).replace("|", " ").split())
    return f"{id_of(concept)} | {name} |" if named and name else id_of(concept)


def _place(source: Source) -> tuple[str, str]:
    return source.path.parent.name, source.suffix
