"""The benchmark's recorded figures as tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from experiments.records import recorded

PRESETS = ("paper", "fast", "neural-crf", "accurate")
_STAGES = ("reading", "text", "network", "entities", "writing")

Rows = Iterator[Sequence[object]]


def rates(corpus: str, results: Path) -> Rows:
    yield (
        "Preset",
        "Tokens/s",
        "Limit",
        "Share",
        "Training, sentences/s",
        "Start-up",
        "One sentence",
        "Memory",
    )
    for title, own, machine in _models(corpus, results):
        limit = machine["flop_a_second"] / own["flop_a_token"]
        yield (
            title,
            f"{own['tokens_a_second']:,}",
            f"{limit:,.0f}",
            f"{own['tokens_a_second'] / limit:.0%}",
            f"{own['training_sentences_a_second']:,.0f}",
            f"{own['start_up_seconds']:.1f} s",
            f"{1000 * own['latency_seconds']:.1f} ms",
            f"{own['megabytes']:,} MB",
        )
        if exact := own.get("exact_tokens_a_second"):
            yield f"{title}, exact", f"{exact:,}", f"{limit:,.0f}", f"{exact / limit:.0%}", "–", "–", "–", "–"


def stages(corpus: str, results: Path) -> Rows:
    yield "Preset", "Reading", "Sentences and tokens", "Network", "Scores and offsets", "Writing"
    for title, own, _ in _models(corpus, results):
        yield title, *(f"{own['stages'][name] / sum(own['stages'].values()):.0%}" for name in _STAGES)


def scaling(corpus: str, results: Path) -> Rows:
    yield "`fast`, with start-up", "Seconds", "Memory"
    for job, (seconds, megabytes) in recorded("speed", corpus, results).get("scaling", {}).items():
        yield job, f"{seconds:.2f}", f"{megabytes:,} MB"


def _models(corpus: str, results: Path) -> Iterator[tuple[str, Any, Any]]:
    figures = recorded("speed", corpus, results)
    for device in ("cpu", "cuda"):
        for preset in PRESETS:
            if own := figures.get(f"{device} {preset}"):
                yield f"`{preset}`" + " on CUDA" * (device == "cuda"), own, figures[f"{device} machine"]
