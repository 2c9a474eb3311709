"""The labels and attributes that a corpus uses, to configure an annotation tool."""

from disco_ner.core import Document
from disco_ner.core.attributes import VALUES

_MOST_VALUES = 50


class Schema:
    """An attribute that is only ever true has no values. Ours have all theirs, used or not."""

    def __init__(self) -> None:
        self.labels: dict[str, None] = {}
        self.attributes: dict[str, dict[str, None]] = {}

    def add(self, document: Document) -> None:
        for entity in document.entities:
            self.labels[entity.label] = None
            for name, value in entity.attributes.items():
                if value is True or isinstance(value, str):
                    values = self.attributes.setdefault(name, {})
                    if value is not True and len(values) < _MOST_VALUES:
                        values |= dict.fromkeys(VALUES[name] if value in VALUES.get(name, ()) else [value])
