"""The scorer's measures, on groupings small enough to work out by hand."""

import pytest
from score import score


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ("xxxyyz", (1, 1, 1)),
        ("xxwyyz", (3 / 6, 4 / 7, 1)),  # a split
        ("xxxyyy", (3 / 6, 2 / 5, 5 / 6)),  # a merge
        ("xxxxxx", (0, 0, 3 / 6)),
    ],
)
def test_measures(found: str, expected: tuple[float, float, float]) -> None:
    assert score("aaabbc", found) == pytest.approx(expected)
