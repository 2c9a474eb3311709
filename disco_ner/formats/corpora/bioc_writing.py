"""Writing BioC. Each document is one passage, and offsets count characters."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import IO, Any
from xml.sax.saxutils import escape, quoteattr

from disco_ner.core import Document, Entity, id_of
from disco_ner.io.notices import Notices

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_json(documents: Iterable[Document], stream: IO[bytes], notices: Notices) -> None:
    stream.write(b'{"source": "disco-ner", "date": "", "key": "", "infons": {}, "documents": [\n')
    for number, document in enumerate(documents):
        stream.write(b",\n" * bool(number) + json.dumps(_record(document, notices)).encode())
    stream.write(b"\n]}\n")


def write_xml(documents: Iterable[Document], stream: IO[bytes], notices: Notices) -> None:
    stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n')
    stream.write(b"<collection><source>disco-ner</source><date/><key/>\n")
    for document in documents:
        record = _record(document, notices)
        annotations = "".join(
            f'<annotation id="{a["id"]}">{_infons(a)}'
            + "".join('<location offset="{offset}" length="{length}"/>'.format(**at) for at in a["locations"])
            + f"<text>{_escaped(a['text'])}</text></annotation>\n"
            for a in record["passages"][0]["annotations"]
        )
        element, blanked = _NOT_IN_XML.subn(
            " ",
            f"<document><id>{_escaped(document.id)}</id>{_infons(record)}\n<passage><offset>0</offset>"
            f"<text>{_escaped(document.text)}</text>\n{annotations}</passage></document>\n",
        )
        notices.add("control characters, each written as a space", document.id, blanked)
        stream.write(element.encode())
    stream.write(b"</collection>\n")


def _escaped(text: str) -> str:
    return escape(text, {"\r": "&#13;"})  # a parser drops a bare CR, which would shift the offsets


def _infons(record: Mapping[str, Any]) -> str:
    return "".join(f"<infon key={quoteattr(k)}>{_escaped(v)}</infon>" for k, v in record["infons"].items())


def _record(document: Document, notices: Notices) -> dict[str, Any]:
    def strings(values: Mapping[str, Any]) -> dict[str, str]:
        notices.add(
            "values, written as strings", document.id, sum(type(v) is not str for v in values.values())
        )
        return {key: v if isinstance(v, str) else json.dumps(v, default=str) for key, v in values.items()}

    def annotation(number: int, entity: Entity) -> dict[str, Any]:
        ids = "|".join(id_of(concept) for concept in entity.chosen_concepts)
        own = {
            "type": entity.label,
            "identifier": ids,
            "score": "" if entity.score is None else str(entity.score),
        }
        own = {key: value for key, value in own.items() if value}
        own |= {f"{name}_probability": str(p) for name, p in entity.attribute_probabilities.items()}
        notices.add(
            "entities' other fields", document.id, len(entity.extra) + len(own.keys() & entity.attributes)
        )
        notices.add(
            "concepts with details, such as a score", document.id, sum(len(c) > 1 for c in entity.concepts)
        )
        notices.add(
            "runners-up among concepts, and any with no id",
            document.id,
            len(entity.concepts) - len(entity.chosen_concepts),
        )
        return {
            "id": str(number),
            "infons": strings(entity.attributes) | own,
            "text": entity.text,
            "locations": [{"offset": start, "length": end - start} for start, end in entity.fragments],
        }

    notices.add(
        "documents never annotated, written as holding no entities", document.id, not document.annotated
    )
    annotations = [annotation(number, entity) for number, entity in enumerate(document.entities, 1)]
    passage = {"offset": 0, "infons": {}, "text": document.text, "sentences": [], "annotations": annotations}
    return {
        "id": document.id,
        "infons": strings(document.extra),
        "passages": [passage | {"relations": []}],
        "annotations": [],
        "relations": [],
    }
