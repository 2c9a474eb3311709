"""What the writers of one file per document share."""

from collections.abc import Collection, Mapping
from pathlib import Path

from disco_ner.core import DiscoError, Document
from disco_ner.io.file_names import file_name
from disco_ner.io.notices import Notices

_LONGEST_NAME = 255  # bytes


def create(folder: Path, document: Document, contents: Mapping[str, str]) -> None:
    """Write all of a document's files, or none. Their names come from its id, and so cannot be trusted."""
    files = {}
    for name, content in contents.items():
        parts = file_name(name.replace("\\", "/")).split("/")
        if any(
            not part or part.startswith((".", "%2E")) or "\0" in part or _too_long(part) for part in parts
        ):
            raise DiscoError(f"The id {document.id!r} cannot be a file name. Change it, or write JSONL.")
        if (file := folder.joinpath(*parts)).exists():
            raise DiscoError(f"Two documents would be written as {name}. Give each its own id.")
        try:  # readers drop one byte-order mark, so a text that starts with that character needs two
            files[file] = content.encode("utf-8-sig" if content.startswith("\ufeff") else "utf-8")
        except UnicodeError:
            raise DiscoError(f"Document {document.id} is not valid Unicode. Write it as JSONL.") from None
    for file, data in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)


def _too_long(name: str) -> bool:
    return len(name.encode(errors="surrogatepass")) > _LONGEST_NAME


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
