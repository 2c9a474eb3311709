"""One self-contained page that draws each document's entities."""

from collections.abc import Iterable
from typing import IO

from disco_ner.core import Document
from disco_ner.display.picture import drawn, page_opening
from disco_ner.io.notices import Notices


def write(documents: Iterable[Document], stream: IO[bytes], notices: Notices) -> None:
    stream.write(page_opening("Entities").encode())
    for document in documents:
        stream.write(drawn(document).encode(errors="replace"))
