#!/usr/bin/env python3
"""Scores errsift's grouping on a folder of labelled JSON lines.

Each NAME.jsonl holds {"group", "message"} objects and is grouped alone. errsift sees only the
messages. docs/grouping.md defines the measures.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

DEFAULT_PROGRAM = Path(__file__).resolve().parents[2] / "build/release/bin/errsift"


class Score(NamedTuple):
    ga: float
    fga: float
    purity: float


def score(truth: Sequence[str], found: Sequence[str]) -> Score:
    """Compares the true group and the found group of each line."""
    true_sizes, found_sizes = Counter(truth), Counter(found)
    shared = Counter(zip(truth, found, strict=True))
    exact = [n for (t, f), n in shared.items() if n == true_sizes[t] == found_sizes[f]]
    commonest: dict[str, int] = {}
    for (_, group), n in shared.items():
        commonest[group] = max(n, commonest.get(group, 0))
    return Score(
        ga=sum(exact) / len(truth),
        fga=2 * len(exact) / (len(true_sizes) + len(found_sizes)),
        purity=sum(commonest.values()) / len(truth),
    )


def read_labelled(path: Path) -> tuple[list[str], list[str]]:
    """Returns the groups and the messages."""
    groups, messages = [], []
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
                groups.append(str(row["group"]))
                messages.append(str(row["message"]))
            except (ValueError, KeyError, TypeError):
                sys.exit(f'{path}:{number}: expected a JSON object with "group" and "message"')
    if not groups:
        sys.exit(f"{path}: no labelled lines")
    return groups, messages


def label(messages: Sequence[str], program: Path, options: Sequence[str]) -> list[str]:
    """Returns errsift's category id for each message."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl", encoding="utf-8") as file:
        file.writelines(json.dumps({"message": message}) + "\n" for message in messages)
        file.flush()
        command = [str(program), "label", file.name, "--levels", "all", *options]
        ids = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    if len(ids) != len(messages):
        sys.exit(f"errsift gave {len(ids)} labels for {len(messages)} messages")
    return ids


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--errsift", type=Path, default=DEFAULT_PROGRAM, help="the CLI to run")
    parser.add_argument("--profile", choices=["paper"], help="score the published method")
    parser.add_argument("--exact", action="store_true", help="fail unless every file is exact")
    args = parser.parse_args()
    paths = sorted(args.folder.glob("*.jsonl"))
    if not paths:
        parser.error(f"no .jsonl files in {args.folder}")
    if not args.errsift.is_file():
        parser.error(f"{args.errsift} is not built")
    options = ["--profile", args.profile] if args.profile else []

    scores: dict[str, Score] = {}
    for path in paths:
        groups, messages = read_labelled(path)
        scores[path.stem] = score(groups, label(messages, args.errsift, options))
    mean = Score(*(fmean(column) for column in zip(*scores.values(), strict=True)))
    width = max(len(name) for name in [*scores, "mean"])
    print(f"{'set':{width}}     GA    FGA purity")
    for name, row in [*scores.items(), ("mean", mean)]:
        print(f"{name:{width}} {row.ga:6.3f} {row.fga:6.3f} {row.purity:6.3f}")
    exact = sum(row.ga == 1 for row in scores.values())
    print(f"{exact} of {len(scores)} exact")
    return 1 if args.exact and exact < len(scores) else 0


if __name__ == "__main__":
    sys.exit(main())
