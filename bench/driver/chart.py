"""Each workload's ratio as a bar from 1 on a logarithmic axis, in SVG."""

import math
from html import escape

from .results import TITLES, Results

LEFT, SPAN, TOP, PITCH = 140, 480, 60, 20


def _label(x: float, y: int, words: str, style: str = "") -> str:
    return f"<text x='{x:.1f}' y='{y}' {style}>{escape(words)}</text>"


def draw(results: Results, peer: str, device: str) -> str:
    ratios = sorted(results.workload_ratios(peer).items(), key=lambda entry: -entry[1])
    doublings = [math.log2(ratio) for _, ratio in ratios]
    lowest, highest = math.floor(min([-1, *doublings])), math.ceil(max([1, *doublings]))
    bottom = TOP + (len(ratios) + 1) * PITCH + 6

    def x_of(speed: float) -> float:
        return LEFT + (math.log2(speed) - lowest) / (highest - lowest) * SPAN

    def bar(y: int, name: str, speed: float, colour: str) -> list[str]:
        start, end = x_of(min(speed, 1)), x_of(max(speed, 1))
        return [
            _label(LEFT - 10, y + 11, name, "text-anchor='end'"),
            f"<rect x='{start:.1f}' y='{y}' width='{max(end - start, 1):.1f}' height='14' fill='{colour}'/>",
            _label(end + 5, y + 11, f"{speed:.2f}"),
        ]

    parts = [
        f"<svg xmlns='http://www.w3.org/2000/svg' width='680' height='{bottom + 30}' font-family='sans-serif' "
        "font-size='12'>",
        "<rect width='100%' height='100%' fill='white'/>",
        _label(16, 24, f"Spoke's speed as a multiple of {TITLES[peer]}'s", "font-size='15' font-weight='bold'"),
        _label(16, 42, device, "fill='#555'"),
    ]
    for tick in range(lowest, highest + 1):
        x = x_of(2**tick)
        parts.append(f"<path d='M{x:.1f} {TOP - 6}V{bottom}' stroke='{'#ddd' if tick else '#333'}'/>")
        parts.append(_label(x, bottom + 16, f"{2**tick:g}", "text-anchor='middle' fill='#555'"))
    for row, (name, ratio) in enumerate(ratios):
        parts += bar(TOP + row * PITCH, name, ratio, "#d9822b" if ratio < 1 else "#2b7bba")
    if mean := results.mean_ratio(peer):
        parts += bar(TOP + len(ratios) * PITCH + 4, "geometric mean", mean, "#222")
    return "\n".join([*parts, "</svg>\n"])
