"""Parquet: a note on each row, with its entities in a nested column as Spark writes them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from types import ModuleType
from typing import IO, Any

from disco_ner.core import DiscoError, Document, Entity, import_extra
from disco_ner.corpus.subsets import in_groups
from disco_ner.formats.corpora import jsonl
from disco_ner.formats.notes.columns import Columns
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.io.tables import Row

SUFFIXES = (".parquet", ".pq")
_REST = "other_fields"  # as JSON, whatever has no column or does not fit its column's type
_CONCEPT: dict[str, type] = {"id": str, "name": str, "score": float, "rank": int, "part": int}
_CONCEPT |= {"probability": float, "release": str, "billable": bool}
_CONCEPT |= {"vocabulary": str, "code": str, "omop_id": str, "standard_ids": list}
_MAPS = {"attributes": str, jsonl.PROBABILITIES: float}
_SCALARS = (str, int, float, bool, date, datetime, Decimal, bytes)
_ROWS_READ, _BYTES_READ, _CHARACTERS_WRITTEN = 64, 4_000_000, 8_000_000


def arrow(module: str = "pyarrow") -> ModuleType:
    return import_extra(module, "parquet", "Parquet")


def entities_type() -> Any:
    pa = arrow()
    kinds = {str: pa.string(), float: pa.float64(), int: pa.int32(), bool: pa.bool_()}
    kinds[list] = pa.list_(pa.string())
    concept = pa.struct({name: kinds[kind] for name, kind in _CONCEPT.items()})
    fields = {"label": pa.string(), "fragments": pa.list_(pa.list_(pa.int32())), "text": pa.string()}
    fields |= {"score": pa.float64(), "concepts": pa.list_(concept), _REST: pa.string()}
    return pa.list_(
        pa.struct(fields | {name: pa.map_(pa.string(), kinds[kind]) for name, kind in _MAPS.items()})
    )


def entity_value(entity: Entity) -> dict[str, Any]:
    """An entity as a value of `entities_type`."""
    record = jsonl.entity_record(entity)
    fits = all(
        type(value) is _CONCEPT.get(name) and (type(value) is not list or all(type(v) is str for v in value))
        for concept in entity.concepts
        for name, value in concept.items()
    )
    own = {
        name: record.pop(name, None) for name in ("label", "fragments", "text", "score", *["concepts"] * fits)
    }
    for name, kind in _MAPS.items():
        given = record.get(name)
        fits = isinstance(given, Mapping) and all(
            type(k) is str and type(v) is kind for k, v in given.items()
        )
        own[name] = list(record.pop(name).items()) if fits else None
    return own | _rest(record)


def _rest(fields: Mapping[str, Any]) -> dict[str, str | None]:
    return {_REST: json.dumps(fields, default=str) if fields else None}


@dataclass(frozen=True)
class Reader:
    columns: Columns = field(default_factory=Columns)

    def uses(self, source: Source) -> bool:
        return source.suffix in SUFFIXES

    recognises = uses

    def read(self, sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
        for source in sources:
            rows = rows_of(source)
            names = next(rows)
            text, id = self.columns.find(Row(str(source), names), of_schema=True)
            for number, row in enumerate(rows, 1):
                with notices.one_document(place := f"{source}:{number}"):
                    values = list(row.values())
                    notices.add("null texts, taken as empty", place, values[text] is None)
                    others = {n: v for at, (n, v) in enumerate(row.items()) if at not in (text, id)}
                    record = _restored(
                        {f"{n}_column" if n in ("id", "text") else n: v for n, v in others.items()}, place
                    )
                    if isinstance(record.get("entities"), list):
                        record["entities"] = [_restored(entity, place) for entity in record["entities"]]
                    record["text"] = "" if values[text] is None else values[text]
                    record["id"] = None if id is None or values[id] is None else str(values[id])
                    yield jsonl.document_of(record, f"{source.id}:{number}", place, notices)


READER = Reader()


def rows_of(source: Source) -> Iterator[Any]:
    """The names of the columns, and then each row."""
    pa, parquet = arrow(), arrow("pyarrow.parquet")
    try:
        with source.seekable() as stream:
            file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            yield file.schema_arrow.names
            for at in range(file.num_row_groups):
                group = file.metadata.row_group(at)
                rows = min(_ROWS_READ, 1 + _BYTES_READ * group.num_rows // (1 + group.total_byte_size))
                for batch in file.iter_batches(rows, [at], use_threads=False):
                    yield from batch.to_pylist()
    except (pa.ArrowException, OSError, ValueError):
        raise DiscoError(f"{source}: this is not a whole Parquet file. Write or copy it again.") from None


def _restored(value: Any, place: str) -> Any:
    """A row or entity as JSONL would have it."""
    if not isinstance(value, dict):
        return value
    record = {name: item for name, item in value.items() if item is not None}
    if isinstance(record.get("concepts"), list):
        record["concepts"] = [_restored(concept, place) for concept in record["concepts"]]
    for name in _MAPS if "fragments" in record else ():  # Arrow gives a map as a list of pairs
        if isinstance(record.get(name), list) and all(isinstance(pair, tuple) for pair in record[name]):
            record[name] = dict(record[name])
    try:
        return {**json.loads(record.pop(_REST, "{}")), **record}
    except (TypeError, ValueError):
        raise DiscoError(
            f"{place}: {_REST} must hold a JSON object. Correct it, or rename the column."
        ) from None


def write(documents: Iterable[Document], stream: IO[bytes], notices: Notices) -> None:
    """The first documents' plain fields become columns."""
    pa, groups = arrow(), in_groups(documents, _CHARACTERS_WRITTEN)
    first = next(groups, [])
    fixed = {"id": pa.string(), "text": pa.string(), "entities": entities_type(), _REST: pa.string()}
    samples = {
        n: v for d in first[::-1] for n, v in d.extra.items() if type(v) in _SCALARS and n not in fixed
    }
    types = {
        n: pa.decimal128(38, 10) if isinstance(v, Decimal) else pa.scalar(v[:0] if type(v) is str else v).type
        for n, v in samples.items()
        if _small(v)
    }
    schema = pa.schema(fixed | types)
    with arrow("pyarrow.parquet").ParquetWriter(stream, schema) as writer:
        for group in chain([first], groups):
            rows = []
            for document in group:
                fields = document.extra
                own = {
                    n: fields[n]
                    for n in types
                    if type(fields.get(n)) is type(samples[n]) and _small(fields[n])
                }
                entities = (
                    [entity_value(entity) for entity in document.entities] if document.annotated else None
                )
                rest = _rest({name: value for name, value in fields.items() if name not in own})
                rows.append({"id": document.id, "text": document.text, "entities": entities, **own, **rest})
            writer.write_table(_table(rows, schema, notices))


def _table(rows: Sequence[dict[str, Any]], schema: Any, notices: Notices) -> Any:
    """Rows that Parquet cannot hold are found by halving."""
    pa = arrow()
    try:
        return pa.Table.from_pylist(rows, schema)
    except (UnicodeError, pa.ArrowException, OverflowError):
        if half := len(rows) // 2:
            return pa.concat_tables([_table(part, schema, notices) for part in (rows[:half], rows[half:])])
    notices.refuse(
        f"Document {rows[0]['id']} has broken Unicode, or a number that Parquet cannot hold. Write JSONL."
    )
    return schema.empty_table()


def _small(value: object) -> bool:
    return not isinstance(value, int) or abs(value) < 2**63
