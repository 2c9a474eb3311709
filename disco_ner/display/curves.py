"""A training run's curves, as SVG, so that a plain install can draw them."""

from collections.abc import Mapping, Sequence
from typing import Any

from disco_ner.display.picture import COLOURS
from disco_ner.evaluation.counts import Counts

_WIDTH, _HEIGHT, _LEFT, _TOP = 300, 180, 50, 30


def curves(epochs: Sequence[Mapping[str, Any]], best: int) -> str:
    """Plot each epoch's loss and dev F1. `epochs` is the list in a model's record of training."""
    losses = [epoch["loss"] for epoch in epochs]
    scores = {
        title: [100 * Counts(**epoch[row]).f1 for epoch in epochs]
        for title, row in (("Dev F1", "strict"), ("on discontinuous", "discontinuous"))
    }
    panels = [_panel({"Loss": losses}, min(losses), max(losses), best), _panel(scores, 0, 100, best)]
    step = _LEFT + _WIDTH + 20
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * step}" height="{_TOP + _HEIGHT + 40}" '
        'font-family="sans-serif" font-size="12">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        + "".join(
            f'<g transform="translate({_LEFT + n * step} {_TOP})">{p}</g>\n' for n, p in enumerate(panels)
        )
        + "</svg>\n"
    )


def _panel(series: Mapping[str, Sequence[float]], low: float, high: float, best: int) -> str:
    count = max(map(len, series.values()))

    def x(epoch: int) -> float:
        return round(_WIDTH * (epoch - 0.5) / count, 1)

    def y(value: float) -> float:
        return round(_HEIGHT * (high - value) / ((high - low) or 1), 1)

    parts = [f'<path d="M{x(best)} 0V{_HEIGHT}" stroke="#888" stroke-dasharray="3"/>']
    for value in sorted({low + (high - low) * quarter / 4 for quarter in range(5)}):
        parts.append(f'<path d="M0 {y(value)}H{_WIDTH}" stroke="#ddd"/>')
        parts.append(f'<text x="-6" y="{y(value) + 4}" text-anchor="end">{value:.3g}</text>')
    for epoch in range(1, count + 1, 1 + count // 12):
        parts.append(f'<text x="{x(epoch)}" y="{_HEIGHT + 16}" text-anchor="middle">{epoch}</text>')
    parts.append(
        f'<text x="{_WIDTH / 2}" y="{_HEIGHT + 33}" text-anchor="middle">Epoch ({best} is kept)</text>'
    )
    for number, (title, values) in enumerate(series.items()):
        colour, points = COLOURS[number], [(x(epoch), y(value)) for epoch, value in enumerate(values, 1)]
        path = " ".join(f"{a},{b}" for a, b in points)
        parts.append(f'<text x="{60 * number}" y="-12" fill="{colour}">{title}</text>')
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += (f'<circle cx="{a}" cy="{b}" r="2.5" fill="{colour}"/>' for a, b in points)
    return "\n".join(parts)
