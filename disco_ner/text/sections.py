"""What kind of note a document is, and which section each place in it belongs to."""

import re
from bisect import bisect_right

from disco_ner.core import Document

_HEADING = re.compile(r"(?:^|(?<=\r))[ \t]*([A-Z][A-Za-z/&'-]*(?: [A-Za-z/&'-]+){0,4}):(?!\S)", re.MULTILINE)
_SHARE_KIND = re.compile(r"DISCHARGE_SUMMARY|(?:ECG|ECHO|RADIOLOGY)_REPORT")


class Sections:
    """The kind is the document's field `kind`, or the one in a ShARe report's name.

    A section is named by the last `Heading:` that opened a line, or else by the field `section`.
    """

    def __init__(self, document: Document, text: str) -> None:
        named = _SHARE_KIND.search(document.id)
        self.kind = str(document.extra.get("kind") or (named[0] if named else ""))
        headings = list(_HEADING.finditer(text))
        self._starts = [heading.start() for heading in headings]
        self._names = [
            str(document.extra.get("section") or ""),
            *(heading[1].lower() for heading in headings),
        ]

    def at(self, offset: int) -> str:
        return self._names[bisect_right(self._starts, offset)]
