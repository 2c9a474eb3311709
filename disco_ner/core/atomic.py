"""Writing a file or folder so that a failure leaves what was there before."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Give a path to build a file or folder at, and move it to `target` if the block succeeds.

    A folder's entries join those that `target` already has, replacing any of the same name.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    home = target if target.is_dir() else target.parent  # a folder may be a mount of its own
    with TemporaryDirectory(dir=home, prefix=f".{target.name}.") as scratch:
        draft = Path(scratch, target.name)
        yield draft
        moves = (
            [(entry, target / entry.name) for entry in draft.iterdir()]
            if home == target
            else [(draft, target)]
        )
        for new, old in moves:
            if old.exists():
                shutil.copymode(old, new)  # notes that were private stay so
            new.replace(old)
