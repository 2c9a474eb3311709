"""What the attributes of an entity mean, where they are ours, ShARe's or the usual ones of brat."""

from collections.abc import Mapping
from typing import Any

VALUES = {
    "assertion": ("present", "absent", "possible", "hypothetical"),
    "subject": ("patient", "other"),
    "time": ("current", "past"),
}
"""Our own attributes."""

_YES = ("yes", "true")
_UNREMARKABLE = {"present", "patient", "current", "no", "false", "unmarked", "unknown", "none", "null"}
_FLAGS = {
    "absent": ("absent", "negation", "negated", "negative"),
    "possible": ("possible", "uncertainty", "uncertain", "speculation", "probable"),
    "hypothetical": ("conditional", "generic", "hypothetical"),
}


def assertion_of(attributes: Mapping[str, Any]) -> str:
    """Whether an entity is present, absent, possible or hypothetical. It is present unless they say not."""
    said = {str(name).lower(): str(value).lower() for name, value in attributes.items()}
    said[said.get("assertion", "")] = "yes"
    return next(
        (kind for kind, names in _FLAGS.items() if any(said.get(n) in _YES for n in names)), "present"
    )


def is_someone_elses(attributes: Mapping[str, Any]) -> bool:
    subject = attributes.get("subject") or attributes.get("experiencer") or "patient"
    elsewhere = "someone" in str(attributes.get("assertion"))  # i2b2's associated_with_someone_else
    return elsewhere or str(subject).lower() not in {*_UNREMARKABLE, "self", "nan"}


def is_past(attributes: Mapping[str, Any]) -> bool:
    """Whether it is given as history, which a disease that goes on may be too."""
    return str(attributes.get("time")).lower() == "past"


def remarks(attributes: Mapping[str, Any], judged: Mapping[str, float]) -> list[str]:
    """What a reader should be told: an assertion other than present, in capitals, and any unusual value.

    Attributes may be free text or ids, so only ours and those that a model `judged` are told.
    """
    assertion = assertion_of(attributes)
    told = [] if assertion == "present" else [assertion.upper()]
    for name, value in attributes.items():
        word = str(value).lower()
        if word in _UNREMARKABLE or word == assertion or str(name).lower() in _FLAGS.get(assertion, ()):
            continue
        if (name, value) in (("subject", "other"), ("time", "past")):
            told.append("other person" if name == "subject" else "past")
        elif name in judged:
            told.append(name if word in _YES else f"{name}={value}")
    return told
