"""One self-contained page that draws each document's entities."""

from collections.abc import Iterable
from typing import IO

from disco_ner.core.document import Document, drawn
from disco_ner.core.picture import page_opening
from disco_ner.formats.notices import Notices


def write(documents: Iterable[Document], stream: IO[bytes], notices: Notices) -> None:
    stream.write(page_opening("Entities").encode())
    for document in documents:
        stream.write(drawn(document).encode(errors="replace"))
