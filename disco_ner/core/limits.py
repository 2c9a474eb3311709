"""The hard limits on input, far above what real notes need. docs/limits.md lists them."""

import re

CHARACTERS = 10_000_000
"""In a document."""
TOKEN = 1_000_000
"""Letters or digits in a run."""
BYTES_AT_ONCE = 500_000_000
"""In a file that is read whole."""
LINE = 100_000_000
"""Characters in a line of a streamed file."""
NESTING = 100
"""Levels of JSON or XML."""
EXPANSION, ALWAYS_EXPANDED = 200, 200_000_000
"""An archive may unpack to so many times its size, or to so many bytes if that is more."""

_LONG_TOKEN = re.compile(rf"(?<![^\W_])[^\W_]{{{TOKEN + 1}}}")


def text_problem(text: str) -> str | None:
    """Why this cannot be a document's text, and the remedy."""
    if len(text) > CHARACTERS:
        return f"it has {len(text):,} characters, and the limit is {CHARACTERS:,}. Part it into its notes."
    if len(text) > TOKEN and (run := _LONG_TOKEN.search(text)):
        return (
            f"at offset {run.start():,} it has over {TOKEN:,} letters or digits in a row, which is the "
            "limit. Take out that embedded data."
        )
    return None


def too_deep(value: object, room: int = NESTING) -> bool:
    """Whether JSON data nests past the limit."""
    if not isinstance(value, dict | list):
        return False
    return room == 0 or any(
        too_deep(v, room - 1) for v in (value.values() if isinstance(value, dict) else value)
    )
