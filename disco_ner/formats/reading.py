"""Finding out what format a corpus is in, and reading it."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from disco_ner.core import DiscoError, Document, some_of
from disco_ner.formats.catalogue import CONFIGURATIONS, FORMATS, READERS, imported
from disco_ner.formats.corpora import anafora, brat, cadec, psytar, share
from disco_ner.formats.notes import plain, sheets
from disco_ner.formats.notes.columns import Columns
from disco_ner.formats.notes.signs import looks_annotated
from disco_ner.io.file_names import file_name
from disco_ner.io.finding import sources_in
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source

_UNREAD_ANNOTATIONS = "notes that seem to hold annotations in a form that is not read, taken as bare notes"
_IDS_REMEMBERED = 100_000  # to notice repeats in bounded memory


@dataclass(frozen=True)
class Corpus:
    """Documents that are read as they are needed, and read afresh by each loop over them."""

    name: str
    format: str
    sources: Sequence[Source]
    skipped: Sequence[Source] = ()
    columns: Columns = field(default_factory=Columns)
    on_error: Callable[[DiscoError], object] | None = None

    def __iter__(self) -> Iterator[Document]:
        notices = Notices(self.on_error)
        for source in self.skipped:
            notices.add(f"files that are not part of a {self.format} corpus, skipped", source)
        reader = imported(READERS[self.format])
        if hasattr(reader, "columns"):
            reader = replace(reader, columns=self.columns)
        seen: set[int] = set()
        for number, document in enumerate(reader.read(self.sources, notices), 1):
            notices.add(
                "documents with the id of an earlier one", f"number {number}", hash(document.id) in seen
            )
            if not document.annotated and looks_annotated(document):
                notices.add(_UNREAD_ANNOTATIONS, f"number {number}")
            if len(seen) < _IDS_REMEMBERED:
                seen.add(hash(document.id))
            yield document
        notices.report(f"While reading {self.name}")

    def guard_against(self, output: str | Path | None) -> None:
        """Refuse an output that would replace one of these files, even one that comes by standard input."""
        if output is None or not Path(output).is_file():
            return
        lone_text = self.format == "text" and Path(self.name).is_file()
        for source in (*self.sources, *(_partners(Path(self.name), "brat", None) if lone_text else ())):
            with suppress(OSError):  # a member of an archive has no status, nor has every stream
                status = (
                    os.fstat(sys.stdin.fileno()) if source.name == "<stdin>" else Path(source.name).stat()
                )
                if os.path.samestat(status, Path(output).stat()):
                    raise DiscoError(f"{output} is also an input. Name an output elsewhere.")

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self.sources)} {self.format} files>"


def read(
    path: str | Path,
    format: str | None = None,
    *,
    encoding: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    relation: str | None = None,
    on_error: Callable[[DiscoError], object] | None = None,
) -> Corpus:
    """The documents of a file, a folder, an archive or `-`. The format is detected unless given.

    With `on_error`, a bad document is skipped, and its error is passed to that function.
    """
    if not (on_error is None or callable(on_error)):
        raise DiscoError("on_error must be a function that takes the error, such as print.")
    corpus = _corpus(path, format, encoding, bool(text_column or id_column))
    if (text_column or id_column) and not hasattr(imported(READERS[corpus.format]), "columns"):
        raise DiscoError(
            f"{path} is {corpus.format}, which has no columns. Leave out --text-column and --id-column."
        )
    if relation and corpus.format != "label-studio":
        raise DiscoError(f"{path} is {corpus.format}, not Label Studio's export. Leave out --relation.")
    return replace(corpus, columns=Columns(text_column, id_column, relation), on_error=on_error)


def _corpus(path: str | Path, format: str | None, encoding: str | None, has_columns: bool) -> Corpus:
    if format is not None and format in FORMATS:
        format = FORMATS[format].read_as or format
    if format is not None and format not in READERS:
        raise DiscoError(f"There is no input format {format!r}. Choose from: {', '.join(READERS)}.")
    sources = sources_in(path, encoding)
    if len(sources) == 1 and sources[0].name in (str(Path(path)), "<stdin>"):
        format = (
            format or annotated_format(path, sources) or ("table" if has_columns else _plain_file(sources[0]))
        )
        partners = _partners(Path(path), format, encoding) if Path(path).is_file() else []
        return Corpus(sources[0].name, format, [*sources, *partners])
    if Path(path, "model.safetensors").is_file():
        raise DiscoError(
            f"{path} is a model, where a corpus should be. Name the corpus, and each model after --model."
        )
    format = format or annotated_format(path, sources) or ("table" if has_columns else _plain_folder(sources))
    used: dict[bool, list[Source]] = {True: [], False: []}
    reader = imported(READERS[format])
    for source in (source for source in sources if source.path.name not in CONFIGURATIONS):
        used[reader.uses(source)].append(source)
    if not used[True]:
        raise DiscoError(
            f"{path}: there are no {format} files here"
            + (f", only {some_of([s.path.name for s in sources])}" if sources else "")
            + f". Check the path, unpack any archives in it, or pass --from ({', '.join(READERS)})."
        )
    return Corpus(str(path), format, used[True], used[False])


def annotated_format(path: str | Path, sources: Sequence[Source]) -> str | None:
    """The format of these files, if it is one that can hold entities."""
    if cadec.is_release(sources):
        return "cadec"
    if len(sources) == 1 and psytar.is_release(sources[0]):
        return "psytar"
    found: dict[str, Source] = {}
    with_ann = {source.id for source in sources if brat.recognises(source)}
    readers = {name: one for name, place in READERS.items() if hasattr(one := imported(place), "recognises")}
    seen = set()
    for source in sources:
        if source.suffix in seen or (source.id in with_ann and not brat.recognises(source)):
            continue
        name = next((name for name, reader in readers.items() if reader.recognises(source)), None)
        # Among other files, a .json file that no tool's shape marks out is more likely to be metadata.
        doubtful = source.suffix == "" or (source.suffix, name) == (".json", "jsonl")
        if name and (len(sources) == 1 or not doubtful):
            found.setdefault(name, source)
            seen.add(source.suffix)
    if len(found) > 1:
        examples = ", ".join(f"{name} ({source.path})" for name, source in found.items())
        raise DiscoError(f"{path}: this holds more than one format: {examples}. Choose one with --from.")
    return next(iter(found), None)


def _plain_folder(sources: Sequence[Source]) -> str:
    """Whether a folder with no annotations is read as "table" or "text": as whichever it has more of.

    A few tables among many texts are an index, and a text among tables is a readme.
    """
    tables, texts = sum(map(sheets.QUOTED.uses, sources)), sum(map(plain.uses, sources))
    return "table" if tables > texts else "text"


def _plain_file(source: Source) -> str:
    if sheets.QUOTED.uses(source) or (not source.suffix and sheets.opens_with_header(source)):
        return "table"
    if source.suffix in (".xls", ".ods"):
        raise DiscoError(f"{source}: this kind of workbook is not read. Save it as .xlsx or CSV.")
    if source.suffix and not plain.uses(source):
        raise DiscoError(
            f"{source}: cannot tell this file's format. Give it its format's usual extension, "
            f"or name that with --from ({', '.join(READERS)})."
        )
    return "text"


def _partners(file: Path, format: str, encoding: str | None) -> list[Source]:
    """The other half of a document that was named by one of its two files."""
    if format == "anafora":
        texts = (file.with_name(name) for name in anafora.text_names(file.name))
        return next((sources_in(text, encoding) for text in texts if text.is_file()), [])
    if format not in ("brat", "share"):
        return []
    stem = file_name(share.report_id(file.name)) if format == "share" else file.stem
    endings = (".txt", ".text", ".pipe", ".pipe.txt") if format == "share" else (".txt", ".ann")
    found = []
    for ending in endings:
        beside = next(
            (f for e in (ending, ending.upper()) if (f := file.with_name(stem + e)).is_file()), None
        )
        if beside and not beside.samefile(file):
            found += sources_in(beside, encoding)
    return found
