"""Writing a problem list: as a table, as JSONL, or as a page."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from disco_ner.core import DiscoError
from disco_ner.display.problem_list import problems_page
from disco_ner.formats.corpora.parquet import arrow
from disco_ner.formats.exports.rows import write_table
from disco_ner.io.atomic import output_stream
from disco_ner.summary.problems import Problem

_COUNTS = ("affirmed", "possible", "denied", "hypothetical", "someone_elses")
_COLUMNS: Mapping[str, type] = {
    **dict.fromkeys(("group", "concept_id", "name", "status"), str),
    **dict.fromkeys(("conflict", "past"), bool),
    **dict.fromkeys(("mentions", *_COUNTS, "notes"), int),
    **dict.fromkeys(("first_date", "last_date"), date),
    **{"probability": float, "release": str, "billable": bool, "label": str, "evidence": list},
}
_EVIDENCE = ("note", "fragments", "text", "status", "past")
_ROWS_AT_ONCE = 10_000


def write_problems(problems: Iterable[Problem], path: str | Path, format: str | None = None) -> None:
    """As csv, tsv, jsonl, parquet or html, by default from the extension. `-` is CSV on standard output."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    format = format or ("csv" if str(path) == "-" else {"htm": "html"}.get(suffix, suffix))
    if format not in _WRITERS:
        raise DiscoError(f"{path}: choose a problem list's format with --to: {', '.join(_WRITERS)}.")
    with output_stream(None if str(path) == "-" else Path(path)) as stream:
        _WRITERS[format](iter(problems), stream)


def _row(problem: Problem) -> dict[str, Any]:
    evidence = problem.evidence

    def given(name: str, kinds: type | tuple[type, ...]) -> list[Any]:
        return [value for one in evidence if isinstance(value := one.concept.get(name), kinds)]

    values = (
        *(problem.group, problem.concept_id, problem.name, problem.status, problem.conflict, problem.past),
        *(len(evidence), *problem.counts.values(), len({one.note for one in evidence}), *problem.dates),
        max(given("probability", (int, float)), default=None),
        "|".join(dict.fromkeys(given("release", str))) or None,
        min(given("billable", bool), default=None),
        evidence[0].label,
        [{name: getattr(one, name) for name in _EVIDENCE} for one in evidence],
    )
    return dict(zip(_COLUMNS, values, strict=True))


def _table(problems: Iterator[Problem], stream: IO[bytes], delimiter: str) -> None:
    write_table(list(_COLUMNS), map(_row, problems), stream, delimiter)


def _jsonl(problems: Iterator[Problem], stream: IO[bytes]) -> None:
    stream.writelines(json.dumps(_row(problem), default=str).encode() + b"\n" for problem in problems)


def _page(problems: Iterator[Problem], stream: IO[bytes]) -> None:
    stream.writelines(piece.encode(errors="replace") for piece in problems_page(problems))


def _parquet(problems: Iterator[Problem], stream: IO[bytes]) -> None:
    pa = arrow()
    kinds = {str: pa.string(), bool: pa.bool_(), int: pa.int32(), date: pa.date32(), float: pa.float64()}
    fields = pa.string(), pa.list_(pa.list_(pa.int32())), pa.string(), pa.string(), pa.bool_()
    kinds[list] = pa.list_(pa.struct(zip(_EVIDENCE, fields, strict=True)))
    schema = pa.schema({name: kinds[kind] for name, kind in _COLUMNS.items()})
    with arrow("pyarrow.parquet").ParquetWriter(stream, schema) as writer:
        while rows := list(map(_row, islice(problems, _ROWS_AT_ONCE))):
            try:
                writer.write_table(pa.Table.from_pylist(rows, schema))
            except UnicodeError:
                raise DiscoError("A note has broken Unicode, which Parquet cannot hold. Write CSV.") from None


_WRITERS: Mapping[str, Callable[[Iterator[Problem], IO[bytes]], None]] = {
    "csv": partial(_table, delimiter=","),
    "tsv": partial(_table, delimiter="\t"),
    "jsonl": _jsonl,
    "parquet": _parquet,
    "html": _page,
}
