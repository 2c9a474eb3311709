"""A user's lexicon: a term, a tab and its semantic category on each line."""

from pathlib import Path

from disco_ner.core.errors import DiscoError
from disco_ner.formats.finding import sources_in
from disco_ner.formats.notices import Notices
from disco_ner.formats.sources import split_lines


def read_lexicon(path: Path) -> list[tuple[str, str]]:
    notices, entries = Notices(), []
    for source in sources_in(path):
        for number, line in enumerate(split_lines(source.text(notices)), 1):
            if not line.strip():
                continue
            cells = [" ".join(cell.strip().strip('"').split()) for cell in line.rstrip().split("\t")]
            if len(cells) != 2 or not all(cells):
                raise DiscoError(
                    f"{source}:{number}: found {len(cells)} cells. Write a term, a tab and a category."
                )
            entries.append((cells[0], cells[1]))
    if not entries:
        raise DiscoError(f"{path}: the lexicon is empty. Write a term, a tab and a category on each line.")
    notices.report(f"While reading {path}")
    return entries
