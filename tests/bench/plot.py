"""The times as an SVG picture: a row for each input, on a logarithmic axis."""

from html import escape
from math import log10

from cases import COMPARED, Case
from tables import of, typical
from tools import Run

# Each tool's name, colour, and offset within a row.
MARKS = {
    "cairn": ("cairn", "#0072b2", 0),
    "baseline": ("baseline", "#777777", -6),
    "bmc3": ("ABC bmc3", "#e69f00", -2),
    "pdr": ("ABC pdr", "#009e73", 2),
    "ric3": ("rIC3 ic3", "#cc79a7", 6),
    "portfolio": ("rIC3 portfolio", "#d55e00", 0),
}
LEFT, DECADE, TOP, ROW = 250, 115, 50, 24
POWERS = range(-2, 4)


def x_of(seconds: float) -> float:
    return round(LEFT + DECADE * (min(max(log10(seconds), POWERS[0]), POWERS[-1]) - POWERS[0]), 1)


def dot(x: float, y: float, colour: str, is_filled: bool) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4" stroke="{colour}" stroke-width="1.5" fill="{colour if is_filled else "white"}"/>'


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">{escape(words)}</text>'


def svg(runs: list[Run], cases: list[Case]) -> str:
    cases = [case for group in COMPARED for case in cases if case.group == group and of(runs, "cairn", case)]
    right, bottom = x_of(10.0 ** POWERS[-1]), TOP + ROW * len(cases)
    parts = []
    for power in POWERS:
        x = x_of(10.0**power)
        parts += [
            f'<path d="M{x} {TOP - 12}V{bottom}" stroke="#ddd"/>',
            text(x, bottom + 12, "middle", f"{10.0**power:g} s"),
        ]
    shown = [mark for tool, mark in MARKS.items() if any(run.tool == tool for run in runs)]
    legend = [(name, colour, True) for name, colour, _ in shown] + [("not found by then", "#333", False)]
    for place, (name, colour, is_filled) in enumerate(legend):
        parts += [dot(20 + 118 * place, 16, colour, is_filled), text(30 + 118 * place, 16, "start", name)]
    for place, case in enumerate(cases):
        y = TOP + ROW * place
        parts += [f'<path d="M{LEFT} {y}H{right}" stroke="#eee"/>', text(LEFT - 10, y, "end", case.name)]
        for tool, (_, colour, offset) in MARKS.items():
            if own := of(runs, tool, case):
                times = [x_of(run.charged) for run in own]
                parts.append(
                    f'<path d="M{min(times)} {y + offset}H{max(times)}" stroke="{colour}" stroke-width="2"/>'
                )
                parts.append(dot(x_of(typical(own)), y + offset, colour, typical(own) < own[0].limit))
    size = f'width="{right + 30}" height="{bottom + 30}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    )
    return "\n".join(
        [head, "<title>Time to the failure</title>", f'<rect {size} fill="white"/>', *parts, "</svg>\n"]
    )
