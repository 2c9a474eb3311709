"""A note's patient and date, from its other fields."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from disco_ner.core import DiscoError, Document
from disco_ner.io.tables import plain

_DATES = (
    "date notedate notedatetime chartdate charttime encounterdate visitdate servicedate dateofservice "
    "documentdate reportdate datetime timestamp"
)
_FORMS = ("%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d/%b/%Y", "%d/%b/%y", "%d/%B/%Y")
_FORMS_IN_WORDS = ("%b/%d/%Y", "%B/%d/%Y")
_TIME = re.compile(r"[ T]+(\d{1,2}):(\d\d)[\d:. ]*([AaPp])?.*")
_MISSING = ("", "nan", "nat", "none", "null", "na", "n/a", "\\n")


def field(document: Document, name: str) -> Any:
    """Case and punctuation in the name do not count. A field that is absent or empty gives None."""
    fields = {"id": document.id, **document.extra}
    value = fields.get(name, next((v for own, v in fields.items() if plain(str(own)) == plain(name)), None))
    return None if str(value).strip().lower() in _MISSING else value


def group_of(document: Document, name: str) -> str:
    if (value := field(document, name)) is None:
        raise DiscoError(
            f"Document {document.id} has no {name!r} to group by. Fill it in for every note, or correct "
            "--group-by: it names a column of the table that predict read."
        )
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def date_of(document: Document, name: str | None, form: str | None) -> datetime | None:
    """From the named field, or else from one with a usual name. `form` is as `strptime` takes it."""
    values = (field(document, own) for own in ([name] if name else _DATES.split() if document.extra else ()))
    if (value := next((value for value in values if value is not None), None)) is None:
        return None
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.fromordinal(value.toordinal())
    written, readings = str(value).strip(), set()
    with suppress(ValueError):
        return datetime.strptime(written, form) if form else datetime.fromisoformat(written)
    day = _TIME.sub("", written)
    common = [(re.sub(r"[\s,./-]+", "/", day), own) for own in (*_FORMS, *_FORMS_IN_WORDS)]
    for text, own in [(day, form)] if form else common:
        with suppress(ValueError):
            readings.add(datetime.strptime(text, own))
    if not readings:
        with suppress(ValueError):
            return datetime.fromisoformat(written)
    if len(readings) != 1:
        problem = "could have the day or the month first" if readings else "cannot be read"
        raise DiscoError(
            f"Document {document.id}: its date {problem}. Say how dates are written, as in "
            "--date-format %m/%d/%Y, or name another field with --date-field."
        )
    if clock := _TIME.search(written):
        hours, half = int(clock[1]), (clock[3] or "").lower()
        return readings.pop() + timedelta(
            hours=hours % 12 + 12 * (half == "p") if half else hours, minutes=int(clock[2])
        )
    return readings.pop()
