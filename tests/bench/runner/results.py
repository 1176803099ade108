"""A measured row, and its target."""

from dataclasses import dataclass, field

PEER_COLUMN = "× peer"


def figure(value: float) -> str:
    """About three digits: more would be noise."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


@dataclass
class Row:
    name: str
    cells: dict[str, str] = field(default_factory=dict)
    misses: int = 0

    def add(
        self,
        column: str,
        value: float | None,
        *,
        least: float | None = None,
        most: float | None = None,
    ) -> "Row":
        """Adds a cell, unless there is no value. A target follows it in brackets."""
        if value is None:
            return self
        text = figure(value)
        if least is not None or most is not None:
            text += f" (≥ {least:g})" if least is not None else f" (≤ {most:g})"
        if (least is not None and value < least) or (most is not None and value > most):
            self.misses += 1
            text = f"**{text}**"
        self.cells[column] = text
        return self

    def speed(self, per_second: float, peer: float | None, least: float | None = None) -> "Row":
        """Adds a speed in bytes per second, and its ratio to the peer's."""
        self.add("GB/s", per_second / 1e9)
        return self.add(PEER_COLUMN, peer and per_second / peer, least=least)
