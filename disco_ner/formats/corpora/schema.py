"""The labels and attributes that a corpus uses, to configure an annotation tool."""

from disco_ner.core import Document

_MOST_VALUES = 50
# A tool must offer every value of our own attributes, even one that these notes happen to lack.
_OURS = {
    "assertion": ("present", "absent", "possible", "hypothetical"),
    "subject": ("patient", "other"),
    "time": ("current", "past"),
}


class Schema:
    """An attribute that is only ever true has no values."""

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
                        values |= dict.fromkeys(_OURS[name] if value in _OURS.get(name, ()) else [value])
