"""The terminal, on which a character that its encoding lacks is drawn as a plainer one."""

import codecs
import sys
from typing import Any

from rich.console import Console

_PLAINER = {"→": ">", "·": ".", "…": ".", "×": "x", "─": "-", "–": "-"}


def _plainer(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_PLAINER.get(c, "?") for c in error.object[error.start : error.end]), error.end


def console(**options: Any) -> Console:
    if not str(sys.stdout.encoding).lower().startswith("utf") and hasattr(sys.stdout, "reconfigure"):
        codecs.register_error(__name__, _plainer)
        sys.stdout.reconfigure(errors=__name__)
    return Console(**options)
