"""What is particular to ICD-10-CM, from whatever file it came: its codes, and our wordings for them."""

import re
from collections.abc import Mapping

from disco_ner.core import counted, log
from disco_ner.linking.names import clean
from disco_ner.linking.shipped import table
from disco_ner.linking.shorthand import key_of, senses
from disco_ner.linking.terminology import NO_CODE, Terminology

CODE = re.compile(r"[A-Z][\dA]\w(?:\.?[\dA-Z]{1,4})?")
_ENCOUNTER = re.compile(r",? (?:initial encounter|subsequent encounter|sequela)\b.*", re.IGNORECASE)
_MOST = 0.6


def dotted(code: str) -> str:
    return f"{code[:3]}.{code[3:]}" if len(code) > 3 and "." not in code else code


def ancestors(code: str) -> list[str]:
    """The shorter codes that it begins with, the nearest first."""
    return [code[:end] for end in range(len(code) - 1, 2, -1) if end != 4]


def complete(terminology: Terminology, wordings: Mapping[str, str] | None = None) -> None:
    """If the terminology is ICD-10-CM, give its codes their parents and our wordings, or else those given.

    A user's own names for codes override ours.
    """
    wordings = table("wordings") if wordings is None else wordings
    _take_from_athena(terminology)
    _join_tables(terminology, wordings)
    ids = {concept.code: id for id, concept in terminology.concepts.items() if concept.code}
    if not ids:
        return
    _without_encounters(terminology, ids)
    for code, id in ids.items():
        concept = terminology.concepts[id]
        concept.parents = (
            *[ids[shorter] for shorter in ancestors(code) if shorter in ids][:1],
            *concept.parents,
        )
    terminology.wordings = _for_release(wordings, ids)
    if terminology.wordings:
        terminology.concept(NO_CODE)
    for name, id in terminology.tabled:
        terminology.wordings[key_of(name)] = id if id in terminology.concepts else ids[dotted(id)]


def _take_from_athena(terminology: Terminology) -> None:
    """Beside a release of ICD-10-CM, Athena's files only say what its codes map to."""
    concepts = terminology.concepts
    athena = {id for id, concept in concepts.items() if "omop_id" in concept.details}
    if athena and any(concept.code and id not in athena for id, concept in concepts.items()):
        log.info("Concepts come from ICD-10-CM, and Athena's files give their standard concepts.")
        for theirs in map(concepts.pop, athena - {id for _, id in terminology.tabled}):
            if ours := concepts.get(theirs.code):
                ours.details = {**ours.details, **{n: theirs.details[n] for n in ("omop_id", "standard_ids")}}


def _for_release(wordings: Mapping[str, str], ids: Mapping[str, str]) -> dict[str, str]:
    """Each wording's key, with the id of its code or of the nearest above it that the release has."""
    keys, spelt = dict[str, str](), {}
    for wording, code in wordings.items():
        if (
            id := NO_CODE
            if code == NO_CODE
            else next((ids[c] for c in (code, *ancestors(code)) if c in ids), None)
        ):
            if (key := key_of(wording)) not in senses():
                keys.setdefault(key, id)
            elif (
                len(senses()[key]) == 1 and id != NO_CODE
            ):  # it is read through its sense, which takes its code
                spelt[senses()[key][0]] = id
    return spelt | keys if any(id != NO_CODE for id in (*keys.values(), *spelt.values())) else {}


def _join_tables(terminology: Terminology, wordings: Mapping[str, str]) -> None:
    """Recognise the codes in a user's tables, with or without their dots, by a release or by their names."""
    concepts = terminology.concepts
    official = {concept.code: id for id, concept in concepts.items() if concept.code}
    plain = [id for id, concept in concepts.items() if not concept.code and CODE.fullmatch(id)]
    if official:
        unknown = [id for id in plain if dotted(id) not in official]
        if unknown:
            log.warning(
                "ICD-10-CM lacks %s of yours, such as %s. They are used all the same.",
                counted(len(unknown), "code"),
                unknown[0],
            )
        tabled = {id for _, id in terminology.tabled}
        used = {id for _, ids in terminology.mentions for id in ids}
        for id in tabled.intersection(plain).difference(unknown, used):
            del concepts[id]
    elif len(plain) > _MOST * len(concepts) and _agree(terminology, plain, wordings):
        for id in plain:
            concepts[id].code = dotted(id)


def _agree(terminology: Terminology, ids: list[str], wordings: Mapping[str, str]) -> bool:
    """Whether most names share a word with our wordings. Made-up ids may look like codes too."""
    ours: dict[str, set[str]] = {}
    for wording, code in wordings.items():
        ours.setdefault(code[:3], set()).update(word for word in clean(wording).split() if len(word) > 3)
    shared = [
        not ours[id[:3]].isdisjoint(clean(" ".join(terminology.concepts[id].names)).split())
        for id in ids
        if id[:3] in ours
    ]
    return sum(shared) > _MOST * len(shared)


def _without_encounters(terminology: Terminology, ids: dict[str, str]) -> None:
    """A mention does not say which encounter this is, so an injury is coded without its seventh character.

    A file of billable codes alone lacks those stems, and gains them here.
    """
    for code, id in list(ids.items()):
        concept = terminology.concepts[id]
        if (
            len(code) == 8
            and concept.names
            and (title := _ENCOUNTER.sub("", concept.names[0])) != concept.names[0]
        ):
            stem = code[:7].rstrip("X").rstrip(".") if code[:7] not in ids else code[:7]
            if stem not in ids and dotted(id) == code:
                ids[stem] = stem if "." in id else stem.replace(".", "")
                new = terminology.concept(ids[stem])
                new.names, new.types, new.code = [title], concept.types, stem
                new.details = {**concept.details, "billable": False}
            concept.exact_only = stem in ids
