"""Writing a file or folder so that a failure leaves what was there before."""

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
    with TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        draft = Path(scratch, target.name)
        yield draft
        if draft.is_dir() and target.is_dir():
            for entry in draft.iterdir():
                entry.replace(target / entry.name)
        else:
            draft.replace(target)
