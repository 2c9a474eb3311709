"""Files with an item on each line: document ids, and a lexicon of terms."""

from pathlib import Path

from disco_ner.core import DiscoError
from disco_ner.io.finding import sources_in
from disco_ner.io.notices import Notices
from disco_ner.io.sources import split_lines


def read_ids(path: Path) -> list[str]:
    notices = Notices()
    ids = [line.strip() for source in sources_in(path) for _, line in source.lines(notices)]
    notices.report(f"While reading {path}")
    return ids


def read_lexicon(path: Path) -> list[tuple[str, str]]:
    """Each line is a term, a tab and its semantic category."""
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
