"""Plain text: one document a file, with no annotations."""

from collections.abc import Iterator, Sequence

from disco_ner.core import Document
from disco_ner.io.notices import Notices
from disco_ner.io.sources import Source


def uses(source: Source) -> bool:
    return source.suffix in (".txt", ".text")


def read(sources: Sequence[Source], notices: Notices) -> Iterator[Document]:
    for source in sources:
        with notices.one_document(source):
            yield Document(source.id, source.text(notices), annotated=False)
