"""The JSON records of a file, whether it has one on each line or is one value."""

import json
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from disco_ner.core import DiscoError, limits
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source, split_lines

LINE_SUFFIXES = (".jsonl", ".ndjson")
SUFFIXES = (*LINE_SUFFIXES, ".json")


class Shape(BaseModel):
    """The base of a schema for another tool's JSON record, which lists the fields that a reader needs."""

    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)


Shaped = TypeVar("Shaped", bound=Shape)


def parsed(text: str, place: str, *, whole_file: bool = False) -> Any:
    try:
        value = json.loads(text)
        if not limits.too_deep(value):
            return value
    except json.JSONDecodeError as error:
        if whole_file:
            raise DiscoError(f"{place}:{error.lineno}: broken JSON. Export the file again.") from None
        raise DiscoError(
            f"{place}: broken JSON at column {error.colno}. Put one JSON object on each line, in no array."
        ) from None
    except ValueError:
        raise DiscoError(f"{place}: a number has too many digits. Make it a string.") from None
    except RecursionError:
        pass
    raise DiscoError(f"{place}: JSON may nest {limits.NESTING} deep. Flatten this.")


def first_keys(source: Source) -> set[str]:
    """The keys of a file's first record, which tell the JSON formats apart."""
    if source.suffix not in ("", *SUFFIXES) or not (head := source.head().lstrip()).startswith(("{", "[")):
        return set()
    try:
        try:
            record = json.JSONDecoder().raw_decode(head.removeprefix("[").lstrip())[0]
        except ValueError:  # it goes on past the head, or is broken
            record = (
                None if source.suffix in LINE_SUFFIXES else next(records(source, Notices()), ("", None))[1]
            )
    except (DiscoError, RecursionError):
        return set()
    return set(record) if isinstance(record, dict) else set()


def records(source: Source, notices: Notices) -> Iterator[tuple[str, Any]]:
    """Each record of a JSON file, after its place for messages. An array gives its items."""
    opening = split_lines(source.head().strip())[0].rstrip()
    if source.suffix in LINE_SUFFIXES or (opening.startswith("{") and opening.endswith("}")):
        for place, line in source.lines(notices):
            with notices.one_document(place):
                yield place, parsed(line, place)
    elif isinstance(value := parsed(source.text(notices), source.name, whole_file=True), list):
        yield from ((f"{source}, record {number}", item) for number, item in enumerate(value, 1))
    else:
        yield source.name, value


def shaped(shape: type[Shaped], record: object, place: str) -> Shaped:
    """Check a record against a schema. The error names the field, and never quotes its value."""
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"])) or "the record"
        raise DiscoError(
            f"{place}: {field} is missing or of the wrong type. Export the file again."
        ) from None
