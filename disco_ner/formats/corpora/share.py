"""ShARe: reports, paired by name with pipe or Knowtator files anywhere in the corpus."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from disco_ner.core import DiscoError, Document
from disco_ner.formats.corpora import knowtator, pipes
from disco_ner.formats.corpora.folder import create, note_lost_fields
from disco_ner.formats.corpora.offsets import Annotation, document_from
from disco_ner.formats.notes import plain
from disco_ner.io.file_names import name_of
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source, split_lines

_EXTENSIONS = re.compile(r"(?:\.(?:te?xt|pipe|knowtator|xml))+$", re.IGNORECASE)
_REPORT_FIELD = "share_report"  # the scorer needs the gold's name for a report, if that is not ID.txt


def report_id(name: str) -> str:
    return name_of(_EXTENSIONS.sub("", name))


def recognises(source: Source) -> bool:
    """Whether the file holds annotations. Its name may be just that of its report, so the content decides."""
    if ".pipe" in (suffix.lower() for suffix in source.path.suffixes) or knowtator.recognises(source):
        return True
    return source.suffix in plain.SUFFIXES and pipes.is_line(split_lines(source.head().lstrip())[0])


def uses(source: Source) -> bool:
    return source.suffix in plain.SUFFIXES or recognises(source)


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    files: dict[str, list[Source]] = defaultdict(list)
    annotations: dict[str, list[Annotation]] = defaultdict(list)
    names: dict[str, str] = {}
    for source in sources:
        if not recognises(source):
            files[report_id(source.path.name)].append(source)
            continue
        for name, found in _annotations(source, notices):
            annotations[report_id(name)] += found
            if found:
                names.setdefault(report_id(name), name)
    for id, found in annotations.items():
        if id not in files and found:
            raise DiscoError(
                f"{found[0].place}: the report that this names is missing. Add it to the corpus."
            )
    for id, copies in sorted(files.items()):
        with notices.one_document(copies[0]):
            texts = {source.text(notices): source for source in copies}
            if len(texts) > 1 and "" in texts:  # a gold file with no lines, under its report's name
                notices.add("empty annotation files, taken to mean no entities", texts.pop(""))
                annotations.setdefault(id, [])
            if len(texts) > 1:
                first, second, *_ = texts.values()
                raise DiscoError(f"{first} and {second} are different texts of one report. Remove one.")
            ((text, source),) = texts.items()
            name = names.get(id, source.path.name)
            extra = {} if name == f"{id}.txt" else {_REPORT_FIELD: name}
            if id in annotations:
                yield document_from(id, text, annotations[id], notices, extra=extra)
            else:
                yield Document(id, text, annotated=False, extra=extra)


def _annotations(source: Source, notices: Notices) -> list[tuple[str, list[Annotation]]]:
    """A file's annotations under the names of their reports, which need not be the file's own."""
    found = []
    if source.suffix == ".xml":
        found.append(knowtator.parse(source, notices))
    else:
        for place, line in source.lines(notices):
            name, entity = pipes.parse(line, place)
            found.append((name, [Annotation(place, entity)]))
    if not any(annotations for _, annotations in found):
        notices.add("empty annotation files, taken to mean no entities", source)
    return found or [(source.path.name, [])]


def write(documents: Iterable[Document], folder: Path, notices: Notices, *, single: bool = False) -> None:
    """Write text/ and pipe/ apart, since the official scorer reads every file in its folder."""
    for document in documents:
        with notices.one_document(document.id):
            note_lost_fields(document, notices, held=[_REPORT_FIELD])
            id = re.sub(r"[/\\|]", "_", document.id)
            notices.add("ids with / or |, written with _", document.id, id != document.id)
            name = str(document.extra.get(_REPORT_FIELD, f"{id}.txt"))
            lines = []
            for entity in document.entities:
                slots, unplaced = pipes.slots_of(entity) if single else ({}, len(entity.attributes))
                fields = [entity.label, *entity.concept_ids[:1], *slots.values()]
                if any(re.search(r"[|\r\n]", str(field)) for field in fields):
                    raise DiscoError(
                        f"Document {document.id}: a label, concept or attribute of the entity at "
                        f"{entity.start} holds | or a line break, which pipe files cannot. Change it, or "
                        "write JSONL."
                    )
                lines.append((pipes.single if single else pipes.double)(name, entity) + "\n")
                notices.add("attributes", document.id, unplaced)
                notices.add("concepts after the first", document.id, len(entity.chosen_concepts[1:]))
                notices.add(
                    f"labels other than {pipes.LABEL}", document.id, single and entity.label != pipes.LABEL
                )
            text = {f"text/{id}{'.text' if name.endswith('.text') else '.txt'}": document.text}
            create(
                folder, document, text | ({f"pipe/{id}.pipe": "".join(lines)} if document.annotated else {})
            )
