"""Keeping and renaming labels, as the option --labels asks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from disco_ner.core import DiscoError, Document, each_document


@dataclass(frozen=True)
class LabelChoice:
    """Which labels to keep and what to call them."""

    names: Mapping[str, str]
    keep_others: bool

    @classmethod
    def parse(cls, items: str | Sequence[str] | None) -> Self:
        """Read `A,B` and `OLD=NEW`. Labels that are not named stay unless some item is a bare name."""
        names: dict[str, str] = {}
        keep_others = True
        for item in items.split(",") if isinstance(items, str) else items or ():
            old, renames, new = (part.strip() for part in item.partition("="))
            if not old or (renames and not new):
                raise DiscoError(f"--labels has an empty name in {items!r}. Write it as A,B or OLD=NEW.")
            names[old] = new or names.get(old, old)
            keep_others = keep_others and bool(renames)
        if chained := sorted(new for new in names.values() if names.get(new, new) != new):
            raise DiscoError(
                f"--labels renames both to and from {chained[0]}. Do it in two steps, with convert."
            )
        return cls(names, keep_others)

    def for_predictions(self) -> Self:
        """The same choice for a model's output, which may use either the old names or the new."""
        return replace(self, names={new: new for new in self.names.values()} | dict(self.names))

    def apply(self, documents: Iterable[Document], *, check: bool = True) -> Iterator[Document]:
        """The documents with their labels chosen and renamed.

        With `check`, a named label that no document has is an error, raised after the last document.
        """
        documents = each_document(documents)
        if not self.names:
            yield from documents
            return
        seen: Counter[str] = Counter()
        for document in documents:
            seen.update(entity.label for entity in document.entities)
            kept = [
                replace(entity, label=self.names.get(entity.label, entity.label))
                for entity in document.entities
                if self.keep_others or entity.label in self.names
            ]
            yield replace(document, entities=kept)
        if check and (absent := sorted(set(self.names) - set(seen))):
            raise DiscoError(
                f"--labels names {', '.join(absent)}, which the corpus does not have. "
                f"Its labels are: {', '.join(sorted(seen)) or 'none'}."
            )
