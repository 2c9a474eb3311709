"""Entities for a Spark DataFrame of notes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from disco_ner.core import DiscoError, import_extra
from disco_ner.core.limits import text_problem
from disco_ner.formats.corpora.parquet import arrow, entities_type, entity_value
from disco_ner.integrations.packing import packed, unpacked
from disco_ner.linker import Linker
from disco_ner.pipeline import Pipeline
from disco_ner.qualifier import Qualifier
from disco_ner.recognizer import Recognizer
from disco_ner.step import Step


class _Shipment:
    """What is broadcast: a model's files and any later steps. Each worker loads them once."""

    def __init__(self, recognizer: Recognizer, later: Sequence[Step | None], device: str) -> None:
        self._files, self._later, self._device = packed(recognizer), later, device

    @cached_property
    def pipeline(self) -> Pipeline:
        torch.set_num_threads(1)  # Spark runs a worker for each core
        return Pipeline(unpacked(self._files, self._device), *self._later)


def add_entities(
    notes: Any,
    model: Recognizer | str | Path | None = None,
    *,
    text_column: str = "text",
    output_column: str = "entities",
    device: str = "cpu",
    settings: Mapping[str, Any] | None = None,
    linker: Linker | None = None,
    qualifier: Qualifier | None = None,
    on_error: str = "stop",
) -> Any:
    """The DataFrame with a column that lists each note's entities. A null note gets null.

    The model, the starter unless given, need only be on the driver.
    `settings` are those of `Recognizer.from_pretrained`. With a `linker`, the entities get concepts, and
    with a `qualifier`, another model's attributes. With `on_error="skip"`, a note that is past a limit gets
    null, and a further column, named as `output_column` and "_error", says why.
    """
    types = import_extra("pyspark.sql.types", "spark", "add_entities")
    conversions = import_extra("pyspark.sql.pandas.types", "spark", "add_entities")
    texts = [field.name for field in notes.schema if isinstance(field.dataType, types.StringType)]
    if text_column not in texts:
        raise DiscoError(
            f"There is no string column {text_column!r}. Set text_column to one of: {', '.join(texts)}."
        )
    if on_error not in ("stop", "skip"):
        raise DiscoError('on_error must be "stop" or "skip".')
    errors = [f"{output_column}_error"] * (on_error == "skip")
    for name in (output_column, *errors):
        if name.lower() in map(str.lower, notes.columns):
            raise DiscoError(f"There is already a column {name!r}. Drop it, or set output_column.")
    if not isinstance(model, Recognizer):
        model = Recognizer.from_pretrained(model, device="cpu", settings=settings)
    elif settings:
        raise DiscoError("settings apply to a model folder. Pass them to Recognizer.from_pretrained instead.")
    shipment = notes.sparkSession.sparkContext.broadcast(_Shipment(model, [qualifier, linker], device))

    def annotate(batches: Iterator[Any]) -> Iterator[Any]:
        for batch in batches:
            # Spark does not check that a string is UTF-8, and one bad byte must not fail the job.
            stored = batch.column(text_column).cast(arrow().large_binary()).to_pylist()
            own = [None if text is None else text.decode(errors="replace") for text in stored]
            problems = [text_problem(text or "") for text in own]
            if (problem := next(filter(None, problems), None)) and not errors:
                raise DiscoError(f'A note cannot be read: {problem} on_error="skip" lists such notes.')
            usable = [None if problem else text for text, problem in zip(own, problems, strict=True)]
            found = shipment.value.pipeline.pipe(text for text in usable if text is not None)
            column = [
                None if text is None else list(map(entity_value, next(found).entities)) for text in usable
            ]
            batch = batch.append_column(output_column, arrow().array(column, entities_type()))
            yield batch.append_column(errors[0], arrow().array(problems, "string")) if errors else batch

    added = [types.StructField(output_column, conversions.from_arrow_type(entities_type()))]
    added += (types.StructField(name, types.StringType()) for name in errors)
    return notes.mapInArrow(annotate, types.StructType([*notes.schema, *added]))
