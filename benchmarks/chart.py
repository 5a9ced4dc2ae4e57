"""Draws the ratios of docs/performance.md's table as docs/images/speed.svg."""

import math
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
ROW_HEIGHT = 14
TOP = 50


def pixel(ratio: float) -> float:
    return 480 + 110 * math.log10(ratio)


def ratios() -> list[tuple[str, float, bool]]:
    """Each workload that has a peer, with its ratio and whether it missed its target."""
    rows = [line.split(" | ") for line in (DOCS / "performance.md").read_text().splitlines()]
    timed = [row for row in rows if len(row) == 7 and row[3].endswith("x") and "linreg, easy" not in row[2]]
    return sorted(((row[0][2:], float(row[3][:-1]), "missed" in row[4]) for row in timed), key=lambda row: -row[1])


def draw(rows: list[tuple[str, float, bool]]) -> str:
    bottom = TOP + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 {bottom + 10}" font-family="sans-serif" '
        f'font-size="11"><rect width="820" height="{bottom + 10}" fill="white"/>',
        '<text x="10" y="20" font-size="14">Times faster than the fastest peer. Orange rows miss their target.</text>',
    ]
    for tick in (0.1, 1, 10, 100):
        parts.append(f'<path d="M{pixel(tick):.0f} {TOP - 4}V{bottom}" stroke="#bbb"/>')
        parts.append(f'<text x="{pixel(tick):.0f}" y="{TOP - 9}" text-anchor="middle">{tick}x</text>')
    for k, (name, ratio, missed) in enumerate(rows):
        y = TOP + ROW_HEIGHT * k + 7
        colour = "#d55e00" if missed else "#0072b2"
        parts.append(f'<path d="M{pixel(1):.0f} {y}H{pixel(ratio):.1f}" stroke="{colour}" stroke-width="10"/>')
        parts.append(f'<text x="360" y="{y + 4}" text-anchor="end">{escape(name)}</text>')
        parts.append(f'<text x="{pixel(max(ratio, 1)) + 4:.0f}" y="{y + 4}">{ratio:g}</text>')
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "images" / "speed.svg").write_text(draw(ratios()))
