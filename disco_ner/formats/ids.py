"""A list of document ids, one a line."""

from pathlib import Path

from disco_ner.formats.finding import sources_in
from disco_ner.formats.notices import Notices


def read_ids(path: Path) -> list[str]:
    notices = Notices()
    ids = [line.strip() for source in sources_in(path) for _, line in source.lines(notices)]
    notices.report(f"While reading {path}")
    return ids
