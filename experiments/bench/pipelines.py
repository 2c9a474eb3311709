"""The starter, with and without its attributes and codes, beside the first release and beside its peers."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from disco_ner import Document, write
from disco_ner.storage.location import CONFIG, STARTER
from experiments.bench.commands import Peer, Predictor, Timed
from experiments.starter.scoring import PEERS

_RUNS = 2


def measured(
    notes: Sequence[Document],
    annotated: Sequence[Document],
    scratch: Path,
    released: Path | None,
    peers: Path | None,
) -> Iterator[tuple[str, dict[str, float]]]:
    ours, jobs = Predictor(STARTER, "cpu", scratch), os.cpu_count()
    programs: dict[str, Timed] = {
        "entities": replace(ours, model=as_released(STARTER, scratch)),
        "attributes": ours,
        "codes": replace(ours, options=["--terminology", "icd10cm"]),
    }
    if released:
        programs["released"] = old = replace(ours, model=released / "disco_ner/starter", home=released)
        yield "released, as it runs by default", old.figures(notes, None, _RUNS)
    if peers:
        write(annotated, examples := scratch / "annotated.jsonl")
        subprocess.run([peers, PEERS, "train", examples, model := scratch / "spacy"], check=True)
        programs |= {name: Peer(peers, model, scratch, name == "medspacy") for name in ("spacy", "medspacy")}
    for name, program in programs.items():
        yield name, program.figures(notes, jobs, 1 if isinstance(program, Peer) else _RUNS)


def as_released(model: Path, scratch: Path, released: Path | None = None) -> Path:
    """A copy with no attributes or precedents, nor any setting that the first release lacks."""
    copy = Path(shutil.copytree(model, scratch / f"{model.name}-as-released", dirs_exist_ok=True))
    stored = json.loads((copy / CONFIG).read_bytes()) | {"format_version": 1}
    stored |= {"attributes_crc32": None, "precedents_crc32": None}
    if released:
        known = json.loads((released / "disco_ner/starter" / CONFIG).read_bytes())["settings"]
        stored["settings"] = {name: value for name, value in stored["settings"].items() if name in known}
    (copy / CONFIG).write_text(json.dumps(stored), encoding="utf-8")
    return copy
