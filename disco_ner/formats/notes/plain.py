"""A note in each file, with no annotations. HTML and RTF are kept as stored, markup and all."""

from collections.abc import Iterator, Sequence

from disco_ner.core import Document
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source

SUFFIXES = (".txt", ".text")


def uses(source: Source) -> bool:
    return source.suffix in (*SUFFIXES, ".html", ".htm", ".rtf")


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    for source in sources:
        with notices.one_document(source):
            yield Document(source.id, source.text(notices), annotated=False)
