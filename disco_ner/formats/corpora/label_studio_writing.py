"""A Label Studio project: tasks with the entities as predictions, and the labelling configuration.

Each fragment is a region of its own, and the relation "fragment" chains an entity's. Its attributes and
concepts are on the first.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

from disco_ner.core import Document, Entity
from disco_ner.formats.corpora.label_studio import ATTRIBUTE, CONCEPT, TRUE
from disco_ner.formats.corpora.schema import Schema
from disco_ner.io.notices import Notices


def write(documents: Iterable[Document], folder: Path, notices: Notices) -> None:
    schema = Schema()
    with (folder / "tasks.json").open("w", encoding="utf-8") as stream:
        stream.write("[")
        for number, document in enumerate(documents):
            schema.add(document)
            results = [
                r for at, e in enumerate(document.entities) for r in _results(document, e, f"e{at}", notices)
            ]
            task: dict[str, Any] = {"data": {**document.extra, "id": document.id, "text": document.text}}
            task |= (
                {"predictions": [{"model_version": "disco-ner", "result": results}]}
                if document.annotated
                else {}
            )
            stream.write("," * bool(number) + "\n" + json.dumps(task, default=str))
        stream.write("\n]\n")
    (folder / "labelling-config.xml").write_bytes("\n".join(_configuration(schema)).encode(errors="replace"))


def _results(document: Document, entity: Entity, id: str, notices: Notices) -> Iterator[dict[str, Any]]:
    def result(number: int, name: str, kind: str, **value: object) -> dict[str, Any]:
        start, end = entity.fragments[number]
        value = {"start": start, "end": end, "text": document.text[start:end]} | value
        return {"id": f"{id}f{number}", "from_name": name, "to_name": "text", "type": kind, "value": value}

    score = {} if entity.score is None else {"score": entity.score}
    for number in range(len(entity.fragments)):
        yield result(number, "label", "labels", labels=[entity.label]) | score
        if number:
            ends = {"from_id": f"{id}f{number - 1}", "to_id": f"{id}f{number}"}
            yield {"type": "relation", **ends, "direction": "right", "labels": ["fragment"]}
    for name, value in entity.attributes.items():
        if value is True or isinstance(value, str):
            yield result(0, ATTRIBUTE + name, "choices", choices=[TRUE if value is True else value])
        else:
            notices.add("attributes that are neither true nor words", document.id)
    if entity.concept_ids:
        yield result(0, CONCEPT, "textarea", text=entity.concept_ids)
    notices.add(
        "concepts' names and details", document.id, any(len(concept) > 1 for concept in entity.concepts)
    )
    notices.add("entities with other fields", document.id, bool(entity.extra))


def _configuration(schema: Schema) -> Iterator[str]:
    yield '<View>\n  <Relations><Relation value="fragment"/></Relations>'
    yield '  <Labels name="label" toName="text">'
    yield from (f"    <Label value={quoteattr(label)}/>" for label in schema.labels or ["Disorder"])
    yield '  </Labels>\n  <Text name="text" value="$text" granularity="word"/>'
    for name, values in schema.attributes.items():
        yield f'  <Choices name={quoteattr(ATTRIBUTE + name)} toName="text" perRegion="true">'
        yield from (f"    <Choice value={quoteattr(value)}/>" for value in values or [TRUE])
        yield "  </Choices>"
    yield f'  <TextArea name="{CONCEPT}" toName="text" perRegion="true" editable="true" placeholder="Code"/>'
    yield "</View>\n"
