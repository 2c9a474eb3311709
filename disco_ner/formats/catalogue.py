"""Every format, in one table. Readers and writers are imported on first use, so that --help is quick."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Format:
    """How one format is read and written.

    `reader` and `writer` say where its code is within this package, as "module" or "module:name".
    """

    reader: str | None = None
    """Has `uses(source)` and `read(sources, notices)`, and `recognises(source)` if it can be detected."""
    writer: str | None = None
    """Takes the documents, a binary stream or an empty folder, the notices, and any `options`."""
    suffixes: tuple[str, ...] = ()
    """An output with one of these extensions is written in this format."""
    folder: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    read_as: str | None = None
    """The format whose reader takes this one's files too."""


# A file is of the first format that recognises it, so a special kind of JSON comes before JSONL.
FORMATS: Mapping[str, Format] = {
    "bigbio": Format("corpora.bigbio"),
    "bioc": Format("corpora.bioc", "corpora.bioc_writing:write_xml", (".xml", ".bioc")),
    "bioc-json": Format(None, "corpora.bioc_writing:write_json", read_as="bioc"),
    "label-studio": Format("corpora.label_studio:READER", "corpora.label_studio_writing:write", folder=True),
    "jsonl": Format("corpora.jsonl", "corpora.jsonl:write", (".jsonl", ".ndjson")),
    "brat": Format("corpora.brat", "corpora.brat:write", ("", ".brat"), folder=True),
    "tac": Format("corpora.tac"),
    "anafora": Format("corpora.anafora"),
    "pubtator": Format("corpora.pubtator"),
    "webanno": Format("corpora.webanno"),
    "doccano": Format(read_as="jsonl"),
    "prodigy": Format(read_as="jsonl"),
    "inline": Format("corpora.inline"),
    "share": Format("corpora.share", "corpora.share:write", (".pipe",), folder=True),
    "share-single": Format(
        None, "corpora.share:write", folder=True, options={"single": True}, read_as="share"
    ),
    "conll": Format("corpora.conll"),
    "bio": Format(None, "corpora.conll:write", (".conll", ".bio"), read_as="conll"),
    "biohd": Format(None, "corpora.conll:write", options={"scheme": "biohd"}, read_as="conll"),
    "fuzzybio": Format(None, "corpora.conll:write", options={"scheme": "fuzzybio"}, read_as="conll"),
    "parquet": Format("corpora.parquet:READER", "corpora.parquet:write", (".parquet",)),
    "cadec": Format("corpora.cadec:SNOMED", "corpora.cadec:SNOMED.write", folder=True),
    "cadec-meddra": Format("corpora.cadec:MEDDRA", "corpora.cadec:MEDDRA.write", folder=True),
    "psytar": Format("corpora.psytar"),
    "text": Format("notes.plain"),
    "table": Format("notes.sheets:QUOTED"),
    "unquoted-tsv": Format("notes.sheets:UNQUOTED"),
    "excel": Format(read_as="table"),
    "xlsx": Format(read_as="table"),
    "csv": Format(None, "exports.rows:write", (".csv",), options={"delimiter": ","}, read_as="table"),
    "tsv": Format(None, "exports.rows:write", (".tsv",), options={"delimiter": "\t"}, read_as="table"),
    "omop": Format(None, "exports.omop:write"),
    "html": Format(None, "exports.html:write", (".html", ".htm")),
}
READERS = {name: format.reader for name, format in FORMATS.items() if format.reader}
WRITERS = {name: format.writer for name, format in FORMATS.items() if format.writer}
CONFIGURATIONS = ("annotation.conf", "visual.conf", "tools.conf", "labelling-config.xml")
"""Files that annotation tools keep beside a corpus, and that hold no documents."""


def imported(place: str) -> Any:
    """The reader or writer at a place that the table names."""
    return resolve_name(f"{__package__}.{place}")
