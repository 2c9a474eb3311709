"""CoNLL, for ordinary taggers: a token and its tag on each line, and a blank line after each sentence."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import IO

from disco_ner.core import DiscoError, Document, Entity, Mention, Sentence
from disco_ner.formats.corpora.folder import note_lost_fields
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source
from disco_ner.schemes import biohd
from disco_ner.schemes.runs import OUTSIDE
from disco_ner.schemes.tagging import Scheme, scheme_named
from disco_ner.text.layout import Layout
from disco_ner.text.respacing import TOKENIZED

_SUFFIXES = (".conll", ".bio", ".iob")
_NEW_DOCUMENT = "-DOCSTART-"
_TAG = re.compile(r"O|([HD]?[BI]|[ESLU])(?:-(\S+))?")
_AS_BIO = {"E": "I", "L": "I", "S": "B", "U": "B"}
_NO_LABEL = "Entity"
_BREAK = "\n\n"


def recognises(source: Source) -> bool:
    if source.suffix in _SUFFIXES:
        return True
    if source.suffix not in ("", ".txt", ".tsv"):
        return False
    lines = [cells for line in source.head().splitlines() if (cells := line.split())]
    tags = [cells[-1] for cells in lines if len(cells) > 1 and _TAG.fullmatch(cells[-1])]
    # Most, not all: a damaged line should get this format's error, not make the file plain text.
    return len(tags) > max(2, 0.9 * len(lines)) and OUTSIDE in tags and max(map(len, lines)) <= 6


uses = recognises


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    """Read tokens and tags. BIO and FuzzyBIO need no reader of their own, being BIOHD with no H or D."""
    for source in sources:
        for number, (line, sentences) in enumerate(_documents(source, notices), 1):
            entities, offset = [], 0
            for sentence in sentences:
                starts = list(accumulate((len(token) + 1 for token, _ in sentence), initial=offset))
                entities += [
                    Entity(mention.label, [(starts[a], starts[b] - 1) for a, b in mention.segments])
                    for mention in mentions_of([tag for _, tag in sentence])
                ]
                offset = starts[-1] - 1 + len(_BREAK)
            text = _BREAK.join(" ".join(token for token, _ in sentence) for sentence in sentences)
            yield Document(
                f"{source.id}.{number}",
                text,
                entities,
                extra={TOKENIZED: {"file": str(source.path), "line": line}},
            )


def _documents(source: Source, notices: Notices) -> Iterator[tuple[int, list[list[tuple[str, str]]]]]:
    """Each document's first line number and sentences. With no -DOCSTART-, each sentence is a document."""
    sentences: list[list[tuple[str, str]]] = []
    first, marked, inside = 1, False, False
    for number, line in enumerate(source.stream(notices), 1):
        cells = line.split()
        opens = cells[:1] == [_NEW_DOCUMENT]
        if (marked and opens) or (sentences and not marked and (opens or not cells)):
            yield first, sentences
            sentences = []
        if opens or not cells:
            marked, inside = marked or opens, False
            continue
        if len(cells) < 2 or not _TAG.fullmatch(cells[-1]):
            raise DiscoError(
                f"{source}:{number}: a line must open with its token and end with a tag such "
                "as O, B-Disorder "
                "or DI-Disorder. Correct it."
            )
        if not inside:
            first = first if sentences else number
            sentences.append([])
        sentences[-1].append((cells[0], cells[-1]))
        inside = True
    if marked or sentences:
        yield first, sentences


def mentions_of(tags: Sequence[str]) -> list[Mention]:
    chains: dict[str, list[str]] = defaultdict(lambda: [OUTSIDE] * len(tags))
    for at, tag in enumerate(tags):
        prefix, _, label = tag.partition("-")
        if prefix != OUTSIDE:
            chains[label or _NO_LABEL][at] = _AS_BIO.get(prefix, prefix)
    return sorted(Mention(shape, label) for label, chain in chains.items() for shape in biohd.decode(chain))


def tags_of(sentence: Sentence, scheme: Scheme) -> list[str]:
    """A sentence's tags. A token has one label, so of entities whose labels clash, the longest stays."""
    owners: dict[int, str] = {}
    kept = []
    for mention in sorted(sentence.mentions, key=lambda m: sum(start - end for start, end in m.segments)):
        tokens = [token for segment in mention.segments for token in range(*segment)]
        if all(owners.get(token, mention.label) == mention.label for token in tokens):
            owners |= dict.fromkeys(tokens, mention.label)
            kept.append(mention)
    column = [OUTSIDE] * len(sentence.words)
    for label in sorted({mention.label for mention in kept}):
        for at, tag in enumerate(scheme.encode(len(column), [m.segments for m in kept if m.label == label])):
            if tag != OUTSIDE and owners.setdefault(at, label) == label:
                cut_off = tag == "I" and not column[at - 1].endswith(f"-{label}")  # by another label in a gap
                column[at] = f"{'B' if cut_off else tag}-{label}"
    return column


def write(
    documents: Iterable[Document], stream: IO[bytes], notices: Notices, scheme: str = "bio-fragments"
) -> None:
    tagging = scheme_named(scheme)
    for document in documents:
        with notices.one_document(document.id):
            note_lost_fields(document, notices, held=[TOKENIZED])
            notices.add(
                "documents with no annotations, tagged O throughout", document.id, not document.annotated
            )
            for entity in document.entities:
                notices.add(
                    "entities' concepts or attributes",
                    document.id,
                    bool(entity.concepts or entity.attributes),
                )
                if entity.label.split() != [entity.label]:
                    raise DiscoError(
                        f"A tag cannot hold the white space in {entity.label!r}. Rename it with "
                        "--labels OLD=NEW."
                    )
            layout = Layout(
                document, sys.maxsize, verbatim=True
            )  # scoring finds the tokens in the text again
            lines, found = [f"{_NEW_DOCUMENT}\t{OUTSIDE}", ""], []
            for sentence in layout.sentences():
                tags = tags_of(sentence, tagging)
                lines += [*map("\t".join, zip(sentence.words, tags, strict=True)), ""]
                found.append(mentions_of(tags))
            changed = {e.key for e in document.entities} - {e.key for e in layout.annotate(found).entities}
            notices.add("entities that the tags do not give back exactly", document.id, len(changed))
            stream.write("".join(line + "\n" for line in lines).encode(errors="replace"))
