"""Telling when what was read as a bare note is really some tool's annotated file."""

import re

from disco_ner.core import Document

_LOOKED_AT = 3000
_IN_TEXT = re.compile(
    r"^T\d+\t\S+ \d+ \d+"  # brat and BioNLP
    r'|^c=".*" \d+:\d+ \d+:\d+\|\|'  # i2b2
    r"|^\S+[ \t].*(?<=[ \t])[BI]-\w+\r?\n\S+[ \t]|\S[/|]B-[A-Za-z]+ \S+[/|][OIB]"  # tags
    r"|^\S+\t(?:\S+\t)?\d+\t\d+\t\S"  # offsets in columns
    r"|^# ?(?:FORMAT=|webanno\.|de\.tudarmstadt)"
    r"""|<\w[^<>]* (?:start|begin|spans?|offset)=["']\d|<(?:category=|START:|ENAMEX )"""
    r"|<(disease|disorder|problem|entity|drug|chemical|symptom|ner)\b[^<>]*>[^<>]+</\1>",
    re.MULTILINE | re.IGNORECASE,
)
_HINTS = ("\t", "<", "||", "B-", "#")
_AS_DATA = re.compile(
    r"""["'](?:start|begin|offsets?|spans?|fragments)\w*["']: ?\[*\d|[\[(]\d+, ?\d+, ?["']|["']B-\w+["']"""
)
_TAG_FIELDS = {"ner_tags", "tags", "ner"}


def looks_annotated(document: Document) -> bool:
    opening = document.text[:_LOOKED_AT]
    if any(hint in opening for hint in _HINTS) and _IN_TEXT.search(opening):
        return True
    if any(
        isinstance(value := document.extra.get(name), list) and len(value) > 2 and type(value[0]) is int
        for name in _TAG_FIELDS
    ):
        return True
    values = (
        v[:3] if isinstance(v, list) and v and not isinstance(v[0], str) else v
        for v in (opening, *document.extra.values())
    )
    data = (
        str(v)[:_LOOKED_AT]
        for v in values
        if isinstance(v, list | dict) or (isinstance(v, str) and v[:1] in "[{")
    )
    return any(map(_AS_DATA.search, data))
