"""The JSONL of doccano and Prodigy. It has our "text", and its own way of listing spans."""

import re
from typing import Any

from disco_ner.core import DiscoError
from disco_ner.formats.corpora.chains import chains, joins_fragments
from disco_ner.io.notices import Notices

_A_TRIPLE = re.compile(r'"labels?": ?\[\[\d+, ?\d+, ?"')
_EDGES = (("start", "end"), ("start_offset", "end_offset"))


def is_doccanos(opening: str) -> bool:
    """Whether a file's first lines show that an empty "label" means a note with no entities."""
    return bool(_A_TRIPLE.search(opening))


def adopt(record: dict[str, Any], place: str, notices: Notices, *, doccano: bool) -> None:
    """Turn the spans of either tool into our "entities". A record of ours, or a bare note, stays as it is."""
    if "text" not in record and "label" in record and isinstance(record.get("data"), str):  # an older doccano
        record["text"], doccano = record.pop("data"), True
    prodigy = "_input_hash" in record or "_view_id" in record
    fields = ("entities",) if "entities" in record else ("spans", "label", "labels", "annotations")
    lists = {name: value for name in fields if isinstance(value := record.get(name), list)}
    name = next((name for name, spans in lists.items() if spans and _span(spans[0])), None)
    if name is None and "entities" not in record:
        doccano = doccano or "Comments" in record
        name = next((n for n, spans in lists.items() if not spans and (n == "spans" or doccano)), None)
        if name is None and record.get("answer") == "accept" and prodigy:
            record["entities"] = []
    if name is None:
        return
    if record.get("answer", "accept") != "accept":
        return notices.add("Prodigy tasks that were rejected or ignored, taken as bare notes", place)
    spans = {}
    for number, item in enumerate(record.pop(name)):
        if not (span := _span(item)):
            raise DiscoError(f'{place}: each of "{name}" needs a start, an end and a label. Export it again.')
        given = item if isinstance(item, dict) else {}
        if given.get("answer", "accept") == "accept":
            spans[str(given.get("id", f"#{number}"))] = span
        else:
            notices.add("spans that were rejected or ignored, left out", place)
    record["entities"] = [
        {"label": spans[chain[0]][2], "fragments": [list(spans[key][:2]) for key in chain]}
        for chain in chains(list(spans), _following(record.get("relations"), spans), place)
    ]
    return None


def _span(item: Any) -> tuple[int, int, str] | None:
    if isinstance(item, dict) and "fragments" not in item:
        item = next(
            ([item[a], item[b], item.get("label")] for a, b in _EDGES if a in item and b in item), None
        )
    if isinstance(item, list) and [type(part) for part in item] == [int, int, str]:
        return item[0], item[1], item[2]
    return None


def _following(relations: Any, spans: dict[str, tuple[int, int, str]]) -> dict[str, list[str]]:
    """doccano's relations name their spans by id, and Prodigy's by place. All pass through as a field."""
    places, following = {span[:2]: key for key, span in spans.items()}, dict[str, list[str]]()
    for one in relations if isinstance(relations, list) else ():
        if isinstance(one, dict) and joins_fragments(str(one.get("type") or one.get("label"))):
            ends = [str(one.get(name)) for name in ("from_id", "to_id")]
            if all(own := [_span(one.get(name)) for name in ("head_span", "child_span")]):
                ends = [places.get(span[:2], "") for span in own if span]
            if all(end in spans for end in ends):
                following.setdefault(ends[0], []).append(ends[1])
    return following
