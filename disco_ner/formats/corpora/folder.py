"""What the writers of one file per document share."""

from collections.abc import Collection
from pathlib import Path

from disco_ner.core import DiscoError, Document
from disco_ner.io.notices import Notices


def create(folder: Path, name: str, content: str, document: Document) -> None:
    """Write a new file whose name comes from a document's id, and so cannot be trusted."""
    parts = name.replace("\\", "/").split("/")
    if any(not part or part.startswith(".") or "\0" in part for part in parts):
        raise DiscoError(f"The id {document.id!r} cannot be a file name. Change it, or write JSONL.")
    file = folder.joinpath(*parts)
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("xb") as stream:
            # Readers drop one byte-order mark, so a text that starts with that character needs two.
            stream.write(content.encode("utf-8-sig" if content.startswith("\ufeff") else "utf-8"))
    except FileExistsError:
        raise DiscoError(f"Two documents would be written as {name}. Give each its own id.") from None
    except UnicodeError:
        raise DiscoError(f"Document {document.id} is not valid Unicode. Write it as JSONL.") from None


def note_lost_fields(
    document: Document, notices: Notices, held: Collection[str] = (), concept_fields: Collection[str] = ()
) -> None:
    """Report the scores and pass-through fields that only JSONL holds."""
    for name in document.extra.keys() - held:
        notices.add(f'documents with the field "{name}"', document.id)
    for entity in document.entities:
        notices.add("scores", document.id, entity.score is not None)
        notices.add("attributes' probabilities", document.id, len(entity.attribute_probabilities))
        chosen = entity.chosen_concepts
        notices.add(
            "runners-up among concepts, and any with no id", document.id, len(entity.concepts) - len(chosen)
        )
        details = sum(bool(concept.keys() - {"id", *concept_fields}) for concept in chosen)
        notices.add("concepts with details, such as a score", document.id, details)
        for name in entity.extra:
            notices.add(f'entities with the field "{name}"', document.id)
