"""A user's lexicon: a term, a tab and its semantic category on each line."""

from pathlib import Path

from disco_ner.core.errors import DiscoError
from disco_ner.formats.notices import Notices
from disco_ner.formats.sources import sources_in


def read_lexicon(path: Path) -> list[tuple[str, str]]:
    notices, entries = Notices(), []
    for source in sources_in(path):
        for place, line in source.lines(notices):
            cells = [cell.strip().strip('"').strip() for cell in line.rstrip().split("\t")]
            if len(cells) != 2 or not all(cells):
                raise DiscoError(f"{place}: a lexicon line is a term, a tab and a category. Correct it.")
            entries.append((cells[0], cells[1]))
    if not entries:
        raise DiscoError(f"{path}: the lexicon is empty. Write a term, a tab and a category on each line.")
    notices.report(f"While reading {path}")
    return entries
