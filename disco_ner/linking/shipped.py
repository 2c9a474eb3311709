"""The files that come with the package: the name encoder, and the tables of how clinicians write."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

DATA = Path(__file__).with_name("data")
ENCODER, ORDINARY = DATA / "encoder.safetensors", DATA / "ordinary.txt"


@cache
def table(name: str) -> Mapping[str, str]:
    """`wordings`, `abbreviations` or `shortenings`: each is two columns under a header."""
    lines = (DATA / f"{name}.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return dict(line.split("\t") for line in lines)


@cache
def ordinary() -> frozenset[str]:
    """The short words that are no abbreviations, unless they are known ones and in capitals."""
    return frozenset(ORDINARY.read_text(encoding="utf-8").split())
