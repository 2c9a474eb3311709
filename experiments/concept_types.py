"""Labels made from concepts, for the three-type setting of Wang & Lu's Table 3 on ShARe.

The paper does not give its mapping, so this is a setting, and no claim to repeat that table.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from disco_ner import DiscoError, Document
from disco_ner.formats.lists import read_lexicon

NO_CONCEPT = "NULL"


def typed(documents: Iterable[Document], mapping: str) -> list[Document]:
    """`mapping` is "parity" (A for an even concept number, B for an odd one) or a file of concept, tab,
    type.
    """
    type_of: Callable[[str], str | None] = (
        _parity if mapping == "parity" else dict(read_lexicon(Path(mapping))).get
    )
    result = []
    for document in documents:
        entities = []
        for entity in document.entities:
            label = type_of(concept := str(entity.concepts[0]["id"])) if entity.concepts else NO_CONCEPT
            if label is None:
                raise DiscoError(
                    f"Document {document.id}: {mapping} gives no type to {concept}. List it in a file."
                )
            entities.append(replace(entity, label=label))
        result.append(replace(document, entities=entities))
    return result


def _parity(concept: str) -> str | None:
    return "AB"[int(concept[-1]) % 2] if concept[-1:].isdecimal() else None
