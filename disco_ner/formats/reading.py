"""Finding out what format a corpus is in, and reading it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from disco_ner.core.document import Document
from disco_ner.core.errors import DiscoError, some_of
from disco_ner.formats import brat, cadec, conll, inline, jsonl, parquet, plain, psytar, share, sheets, tac
from disco_ner.formats.columns import Columns
from disco_ner.formats.notices import Notices
from disco_ner.formats.sources import Source, sources_in


class Reader(Protocol):
    def uses(self, source: Source) -> bool:
        """Whether a file in a corpus of this format is part of it."""

    def read(self, sources: Sequence[Source], notices: Notices) -> Iterator[Document]: ...


READERS: Mapping[str, Reader] = {
    "jsonl": jsonl,
    "brat": brat,
    "text": plain,
    "tac": tac,
    "inline": inline,
    "share": share,
    "cadec": cadec.SNOMED,
    "cadec-meddra": cadec.MEDDRA,
    "conll": conll,
    "psytar": psytar,
    "table": sheets.NoteTable(),
    "parquet": parquet.Reader(),
}
_WITH_COLUMNS: Mapping[str, Callable[[Columns], Reader]] = {
    "table": sheets.NoteTable,
    "parquet": parquet.Reader,
}
_READ_AS = {
    "share-single": "share",
    **dict.fromkeys(("csv", "tsv", "excel", "xlsx"), "table"),
    **dict.fromkeys(conll.SCHEMES, "conll"),
}
_RECOGNISERS = {
    "jsonl": jsonl.recognises,
    "brat": brat.recognises,
    "tac": tac.recognises,
    "inline": inline.recognises,
    "share": share.recognises,
    "conll": conll.recognises,
    "parquet": parquet.recognises,
}


@dataclass(frozen=True)
class Corpus:
    """Documents that are read as they are needed, and read afresh by each loop over them."""

    name: str
    format: str
    sources: Sequence[Source]
    skipped: Sequence[Source] = ()
    columns: Columns = field(default_factory=Columns)

    def __iter__(self) -> Iterator[Document]:
        notices = Notices()
        for source in self.skipped:
            notices.add(f"files that are not part of a {self.format} corpus, skipped", source)
        reader = (
            _WITH_COLUMNS[self.format](self.columns) if self.format in _WITH_COLUMNS else READERS[self.format]
        )
        yield from reader.read(self.sources, notices)
        notices.report(f"While reading {self.name}")

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self.sources)} {self.format} files>"


def read(
    path: str | Path,
    format: str | None = None,
    *,
    encoding: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
) -> Corpus:
    """The documents of a file, a folder, an archive or `-`. The format is detected unless given."""
    corpus = _corpus(path, format, encoding, bool(text_column or id_column))
    if (text_column or id_column) and corpus.format not in _WITH_COLUMNS:
        raise DiscoError(
            f"{path} is {corpus.format}, which has no columns. Leave out --text-column and --id-column."
        )
    return replace(corpus, columns=Columns(text_column, id_column))


def _corpus(path: str | Path, format: str | None, encoding: str | None, has_columns: bool) -> Corpus:
    format = _READ_AS.get(format or "", format)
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
            f"{path} is a model, where a corpus should be. Name the corpus, and the model after --model."
        )
    format = format or annotated_format(path, sources) or ("table" if has_columns else _plain_folder(sources))
    used: dict[bool, list[Source]] = {True: [], False: []}
    for source in sources:
        used[READERS[format].uses(source)].append(source)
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
    if len(sources) == 1 and psytar.recognises(sources[0]):
        return "psytar"
    found: dict[str, Source] = {}
    with_ann = {source.id for source in sources if brat.recognises(source)}
    for name, recognises in _RECOGNISERS.items():
        # Among other files, a .json file is more likely to be metadata than the corpus.
        candidates = (s for s in sources if len(sources) == 1 or s.suffix not in ("", ".json"))
        if example := next(
            (s for s in candidates if (name == "brat" or s.id not in with_ann) and recognises(s)), None
        ):
            found[name] = example
    if len(found) > 1:
        examples = ", ".join(f"{name} ({source.path})" for name, source in found.items())
        raise DiscoError(f"{path}: this holds more than one format: {examples}. Choose one with --from.")
    return next(iter(found), None)


def _plain_folder(sources: Sequence[Source]) -> str:
    """A few tables among many texts are an index, and a text among tables is a readme."""
    tables, texts = sum(map(sheets.recognises, sources)), sum(map(plain.uses, sources))
    return "table" if tables > texts else "text"


def _plain_file(source: Source) -> str:
    if sheets.recognises(source):
        return "table"
    if source.suffix and not plain.uses(source):
        raise DiscoError(
            f"{source}: cannot tell this file's format. Give it its format's usual extension, "
            f"or name that with --from ({', '.join(READERS)})."
        )
    return "text"


def _partners(file: Path, format: str, encoding: str | None) -> list[Source]:
    """The other half of a document that was named by one of its two files."""
    if format not in ("brat", "share"):
        return []
    stem = share.report_id(file.name) if format == "share" else file.stem
    endings = (".txt", ".text", ".pipe", ".pipe.txt") if format == "share" else (".txt", ".ann")
    found = []
    for ending in endings:
        beside = next(
            (f for e in (ending, ending.upper()) if (f := file.with_name(stem + e)).is_file()), None
        )
        if beside and not beside.samefile(file):
            found += sources_in(beside, encoding)
    return found
