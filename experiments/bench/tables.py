"""The benchmark's recorded figures as tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from experiments.records import recorded

PRESETS = ("paper", "fast", "neural-crf", "accurate")
_STAGES = ("reading", "text", "network", "entities", "writing")
_PIPELINES = {
    "entities": "The starter's entities",
    "attributes": "and their attributes",
    "codes": "and their ICD-10-CM codes",
    "released": "Version 0.1.0's entities, with a job for each core",
    "released, as it runs by default": "The same, as it ran by default",
    "spacy": "spaCy's entities",
    "medspacy": "and medspaCy's attributes",
}
_TOKENS_A_NOTE = 500

Rows = Iterator[Sequence[object]]


def rates(corpus: str, results: Path) -> Rows:
    yield (
        "Preset",
        "Tokens/s",
        "Over 0.1.0",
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
            _ratio(own["tokens_a_second"], own.get("released_tokens_a_second")),
            f"{limit:,.0f}",
            f"{own['tokens_a_second'] / limit:.0%}",
            f"{own['training_sentences_a_second']:,.0f}",
            f"{own['start_up_seconds']:.1f} s",
            f"{1000 * own['latency_seconds']:.1f} ms",
            f"{own['megabytes']:,} MB",
        )


def pipelines(corpus: str, results: Path) -> Rows:
    figures = recorded("speed", corpus, results)
    released = figures.get("pipeline released", {}).get("tokens_a_second")
    yield (
        "From raw notes to",
        "Tokens/s",
        "Over 0.1.0",
        "Core-hours for a million notes",
        "Start-up",
        "Memory",
    )
    for name, title in _PIPELINES.items():
        if own := figures.get(f"pipeline {name}"):
            rate, cores = own["tokens_a_second"], figures["cpu machine"]["cores"]
            hours = f"{1e6 * _TOKENS_A_NOTE * cores / rate / 3600:.1f}"
            yield (
                title,
                f"{rate:,}",
                _ratio(rate, released),
                hours,
                f"{own['start_up_seconds']:.1f} s",
                f"{own['megabytes']:,} MB",
            )


def _ratio(rate: float, other: float | None) -> str:
    return f"{rate / other:.2f}×" if other else "–"


def stages(corpus: str, results: Path) -> Rows:
    yield "Preset", "Reading", "Sentences and tokens", "Network", "Scores and offsets", "Writing"
    for title, own, _ in _models(corpus, results):
        yield title, *(f"{own['stages'][name] / sum(own['stages'].values()):.0%}" for name in _STAGES)


def scaling(corpus: str, results: Path) -> Rows:
    yield "The starter and ICD-10-CM, one job, with start-up", "Seconds", "Memory"
    for job, (seconds, megabytes) in recorded("speed", corpus, results).get("scaling", {}).items():
        yield job, f"{seconds:.2f}", f"{megabytes:,} MB"


def _models(corpus: str, results: Path) -> Iterator[tuple[str, Any, Any]]:
    figures = recorded("speed", corpus, results)
    for device in ("cpu", "cuda"):
        for preset in PRESETS:
            if own := figures.get(f"{device} {preset}"):
                yield f"`{preset}`" + " on CUDA" * (device == "cuda"), own, figures[f"{device} machine"]


TABLES = pipelines, rates, stages, scaling
