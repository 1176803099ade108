"""Writes results as Markdown and as a plot, and puts them in the docs."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path

from .results import PEER_COLUMN, Row, figure

BLOCK = re.compile(r"(<!-- (\w+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)


def section_text(title: str, rows: Sequence[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row.cells))
    lines = [["", *columns], ["---", *["--:"] * len(columns)]]
    lines += [[row.name, *(row.cells.get(column, "") for column in columns)] for row in rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def peer_ratios(page: str) -> Iterator[tuple[str, float, float | None]]:
    """Each row's name, ratio and target, read from the page so that the plot agrees with it."""
    for _, section, block, _ in BLOCK.findall(page):
        table = [line[2:-2].split(" | ") for line in block.splitlines() if line.startswith("|")]
        if table and PEER_COLUMN in table[0]:
            for cells in table[2:]:
                ratio, *target = re.findall(r"[\d.]+", cells[table[0].index(PEER_COLUMN)])
                yield f"{section}: {cells[0]}", float(ratio), float(target[0]) if target else None


def plot(bars: Sequence[tuple[str, float, float | None]]) -> str:
    """Each speed as a multiple of the peer's, on a log scale, with a tick at its target."""
    step, top, height = 15, 44, 54 + 15 * len(bars)

    def x(ratio: float) -> int:
        return round(520 + 120 * math.log10(min(max(ratio, 0.02), 50)))

    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 780 {height}" role="img"'
            ' font-family="sans-serif" font-size="11">'
        ),
        '<rect width="100%" height="100%" fill="#fff"/>',
        (
            '<text x="520" y="16" text-anchor="middle" font-size="13">'
            "Speed as a multiple of DuckDB's (black tick: the target)</text>"
        ),
    ]
    for ratio in (0.1, 0.3, 1, 3, 10, 30):
        parts.append(f'<path d="M{x(ratio)} {top - 4}V{height - 6}" stroke="#ccc"/>')
        parts.append(f'<text x="{x(ratio)}" y="{top - 8}" text-anchor="middle">{ratio}×</text>')
    for index, (name, ratio, target) in enumerate(bars):
        y = top + step * index + step // 2
        colour = "#2b7bba" if ratio >= (target or 1) else "#d9822b"
        parts.append(f'<text x="300" y="{y + 4}" text-anchor="end">{escape(name)}</text>')
        parts.append(f'<path d="M{x(1)} {y}H{x(ratio)}" stroke="{colour}" stroke-width="10"/>')
        parts.append(f'<text x="770" y="{y + 4}" text-anchor="end">{figure(ratio)}</text>')
        if target:
            parts.append(f'<path d="M{x(target)} {y - 6}v12" stroke="#000" stroke-width="2"/>')
    return "\n".join([*parts, "</svg>\n"])


def update_docs(page: Path, blocks: Mapping[str, str]) -> None:
    """Replaces what stands between <!-- NAME --> and <!-- end -->, and redraws the plot."""
    text = BLOCK.sub(lambda old: old[1] + blocks.get(old[2], old[3]) + old[4], page.read_text())
    page.write_text(text)
    page.with_suffix(".svg").write_text(plot(list(peer_ratios(text))))
