"""The lines of ShARe's pipe files: double-pipe (2013 and SemEval-2014) and single-pipe (later)."""

import re

from disco_ner.core import DiscoError, Entity

LABEL = "Disease_Disorder"
NO_CONCEPT = "CUI-less"

_DOUBLE = re.compile(r"([^|]+)\|\|([^|]+)\|\|([^|]*)((?:\|\|\d{1,12}\|\|\d{1,12})+)\|*")
_SINGLE = re.compile(r"([^|]+)\|(\d{1,12}-\d{1,12}(?:, *\d{1,12}-\d{1,12})*)\|([^|]*)(?:\|(.*))?")
_OPENING = re.compile(r"[^|]+\.te?xt\|(?:\|[^|]+\|\||\d+-\d)", re.IGNORECASE)

# The single-pipe fields after the concept, each with the value that the task gives by default.
SLOTS = {
    name: default
    for attribute, unmarked in (
        ("negation", "no"),
        ("subject", "patient"),
        ("uncertainty", "no"),
        ("course", "unmarked"),
        ("severity", "unmarked"),
        ("conditional", "false"),
        ("generic", "false"),
        ("body_location", "null"),
    )
    for name, default in ((attribute, unmarked), (f"{attribute}_cue", "null"))
} | {"document_time": "unknown", "temporal_expression": "none", "temporal_expression_cue": "null"}


# The slot and value that stand for each of the starter's attributes. `subject` is a slot already.
_STARTER = {
    ("assertion", "absent"): ("negation", "yes"),
    ("assertion", "possible"): ("uncertainty", "yes"),
    ("assertion", "hypothetical"): ("conditional", "true"),
    ("assertion", "present"): ("negation", "no"),
    ("time", "past"): ("document_time", "before"),
    ("time", "current"): ("document_time", "overlap"),
}


def slots_of(entity: Entity) -> tuple[dict[str, str], int]:
    """The slots that an entity's attributes fill, and how many of its attributes fill none."""
    given = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in entity.attributes.items()
    }
    own = {name: value for name, value in given.items() if name in SLOTS}
    implied = dict(
        _STARTER[pair] for pair in given.items() if pair in _STARTER and _STARTER[pair][0] not in own
    )
    return implied | own, len(given) - len(own) - len(implied)


def is_line(line: str) -> bool:
    """Whether this is a pipe line, or begins as one."""
    return bool(_OPENING.match(line) or _DOUBLE.fullmatch(line.strip()))


def concepts_from(field: str) -> list[dict[str, str]]:
    field = field.strip()
    return [] if field.lower() in ("", NO_CONCEPT.lower()) else [{"id": field}]


def parse(line: str, place: str) -> tuple[str, Entity]:
    """The report that a line names, and its entity."""
    attributes = {}
    if match := _DOUBLE.fullmatch(line.strip()):
        report, label, concept, spans = match.groups()
    elif (match := _SINGLE.fullmatch(line.strip())) and (match[4] or "").rstrip("|").count("|") < len(SLOTS):
        report, label, concept, spans = match[1], LABEL, match[3], match[2]
        values = (value.strip().lstrip("*") for value in (match[4] or "").split("|"))
        attributes = {
            n: v for n, v in zip(SLOTS, values, strict=False) if v.lower() not in ("", "null", "nul")
        }
    else:
        raise DiscoError(
            f"{place}: this is not a ShARe annotation. Write it as REPORT||TYPE||CONCEPT||START||END or "
            "as REPORT|START-END|CONCEPT with up to 19 more fields."
        )
    offsets = [int(offset) for offset in re.findall(r"\d+", spans)]
    fragments = list(zip(offsets[::2], offsets[1::2], strict=True))
    return report.strip(), Entity(label, fragments, concepts=concepts_from(concept), attributes=attributes)


def double(report: str, entity: Entity) -> str:
    offsets = [str(offset) for fragment in entity.fragments for offset in fragment]
    return "||".join([report, entity.label, _concept(entity), *offsets])


def single(report: str, entity: Entity) -> str:
    spans = ",".join(f"{start}-{end}" for start, end in entity.fragments)
    values = (SLOTS | slots_of(entity)[0]).values()
    return "|".join([report, spans, _concept(entity), *values])


def _concept(entity: Entity) -> str:
    return next(iter(entity.concept_ids), NO_CONCEPT)
