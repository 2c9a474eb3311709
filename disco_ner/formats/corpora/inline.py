"""Dai et al.'s inline format: a line of tokens, a line of mentions, and a blank line."""

import re
from collections.abc import Iterator, Sequence

from disco_ner.core import DiscoError, Document, Entity
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source, split_lines

_MENTION = r"\d{1,9},\d{1,9}(?:,\d{1,9},\d{1,9})* +[^\s|]+"
_MENTIONS = re.compile(rf"{_MENTION}(?: *\| *{_MENTION})*")


def recognises(source: Source) -> bool:
    if source.suffix not in ("", ".txt", ".inline"):
        return False
    lines = [line.strip() for line in split_lines(source.head().lstrip())]
    # Most, not all: a damaged line should get this format's error, not make the file plain text.
    written = [(text, line) for text, line in zip(lines[::3], lines[1::3], strict=False) if line]
    fitting = sum(
        bool(_MENTIONS.fullmatch(line)) and _entities(text, line) is not None for text, line in written
    )
    # One line such as "3,4 today" could be a note's own.
    telling = fitting > 1 or (fitting == 1 and not written[0][1].islower())
    return telling and fitting * 2 >= len(written) and not any(lines[2:7:3])


def uses(source: Source) -> bool:
    return source.suffix in (".txt", ".inline")


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    """Each sentence is a document, whose id is the file's and the sentence's number."""
    for source in sources:
        lines = enumerate((line.strip() for line in split_lines(source.text(notices))), 1)
        sentences = 0
        for _, text in lines:
            if not text:
                continue
            number, mentions = next(lines, (0, ""))
            place, sentences = f"{source}:{number}", sentences + 1
            with notices.one_document(place):
                entities = (
                    _entities(text, mentions) if not mentions or _MENTIONS.fullmatch(mentions) else None
                )
                if entities is None:
                    raise DiscoError(
                        f"{place}: the line after a sentence must be blank or hold mentions such "
                        "as 0,0,3,3 ADR|0,1 ADR, whose indices count its tokens from 0. "
                        "Correct it, or pass --from text for plain notes."
                    )
                document = Document(f"{source.id}.{sentences}", text, entities)
                notices.add("repeated annotations, merged", place, len(entities) - len(document.entities))
                yield document


def _entities(text: str, mentions: str) -> list[Entity] | None:
    """The entities on a line of mentions, or None if an index does not fit the sentence."""
    tokens, entities = [match.span() for match in re.finditer(r"[^ \t]+", text)], []
    for written, label in (mention.split() for mention in mentions.split("|") if mention):
        indices = [int(index) for index in written.split(",")]
        pairs = list(zip(indices[::2], indices[1::2], strict=True))
        if not all(first <= last < len(tokens) for first, last in pairs):
            return None
        entities.append(Entity(label, [(tokens[first][0], tokens[last][1]) for first, last in pairs]))
    return entities
