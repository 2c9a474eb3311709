"""The corpora that the recipes know, by name."""

from pathlib import Path

from disco_ner import DiscoError, read
from experiments import open_corpora, share_release
from experiments.notes import corpus
from experiments.splits import Splits


def load(name: str, data: Path | None, cadec_split: Path, edition: str | None) -> Splits:
    """`name` is notes, share, cadec, tac or chia, or a folder that `disco-ner split` made."""
    if name == "notes":  # the real ones
        train, dev, test = (corpus.real(data or Path("data"), part) for part in corpus.PARTS)
        return Splits(train, dev, test)
    if name == "share":
        return share_release.load(data, edition)
    if name == "cadec":
        return open_corpora.cadec(data or Path("data/CADEC.v2.zip"), cadec_split)
    if name in ("tac", "chia"):
        return {"tac": open_corpora.tac, "chia": open_corpora.chia}[name](data or Path("data", name))
    if not Path(name, "train.jsonl").exists():
        raise DiscoError(f"{name} is not share, cadec, tac, chia, or a folder made by disco-ner split.")
    train, dev, test = (list(read(Path(name, f"{part}.jsonl"))) for part in ("train", "dev", "test"))
    return Splits(train, dev, test)
