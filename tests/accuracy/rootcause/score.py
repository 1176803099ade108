#!/usr/bin/env python3
"""Scores `errsift rootcause` on labelled incidents, and on the fault-free steps before them.

Each folder below INCIDENTS holds calls.csv, perhaps logs.jsonl, and case.json with `entry`, `at`
and `root_causes`. A folder's name up to its last dash is its source.
"""

import argparse
import csv
import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

PROFILES = ("default", "paper")
# No fault begins before the last four steps, and a verdict needs some history.
FAULT_STEPS = 4
LEAST_STEPS = 6


@dataclass(frozen=True)
class Incident:
    folder: Path
    entry: str
    at: str
    causes: frozenset[str]

    @property
    def source(self) -> str:
        return self.folder.name.rsplit("-", 1)[0]

    def candidates(self, program: Path, profile: str, at: str) -> list[str]:
        command = [str(program), "rootcause", "--calls", str(self.folder / "calls.csv")]
        command += ["--entry", self.entry, "--at", at, "--profile", profile, "--json"]
        if (self.folder / "logs.jsonl").exists():
            command += ["--logs", str(self.folder / "logs.jsonl")]
        answer = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        return [candidate["service"] for candidate in answer["candidates"]]

    def fault_free_times(self) -> dict[str, str]:
        """Times before the fault, keyed by their step's traffic, as incidents share history."""
        with (self.folder / "calls.csv").open(newline="") as file:
            rows = sorted(
                (row for row in csv.DictReader(file) if not row["caller"]),
                key=lambda row: row["time"],
            )
        return {
            f"{last['requests']} {last['latency_ms']}": after["time"]
            for last, after in zip(
                rows[LEAST_STEPS - 1 : -FAULT_STEPS], rows[LEAST_STEPS:], strict=False
            )
        }


def load(root: Path) -> dict[str, list[Incident]]:
    sources = defaultdict(list)
    for path in sorted(root.glob("*/case.json")):
        case = json.loads(path.read_text())
        incident = Incident(path.parent, case["entry"], case["at"], frozenset(case["root_causes"]))
        sources[incident.source].append(incident)
    return sources


def rank_of(incident: Incident, found: list[str]) -> int | None:
    return next((i for i, service in enumerate(found, 1) if service in incident.causes), None)


def figures(ranks: list[int | None]) -> str:
    found = [rank for rank in ranks if rank is not None]
    sums = [sum(rank <= most for rank in found) for most in (1, 3)] + [sum(1 / r for r in found)]
    return " / ".join(f"{total / len(ranks):.2f}" for total in sums)


def score_incidents(program: Path, sources: dict[str, list[Incident]], verbose: bool) -> None:
    ranks: dict[str, dict[str, list[int | None]]] = defaultdict(lambda: defaultdict(list))
    for source, incidents in sources.items():
        for incident in incidents:
            for profile in PROFILES:
                found = incident.candidates(program, profile, incident.at)
                rank = rank_of(incident, found)
                ranks[source][profile].append(rank)
                if verbose and profile == "default" and rank != 1:
                    print(f"{incident.folder.name}: {sorted(incident.causes)}, found {found[:3]}")
    ranks["all"] = {p: [r for source in sources for r in ranks[source][p]] for p in PROFILES}
    print("| HR@1 / HR@3 / MRR | incidents | default | paper |\n|---|---|---|---|")
    for source, by_profile in ranks.items():
        cells = " | ".join(figures(by_profile[profile]) for profile in PROFILES)
        print(f"| {source} | {len(by_profile['default'])} | {cells} |")


def score_fault_free(program: Path, sources: dict[str, list[Incident]]) -> None:
    print("| causes named before the fault | steps | default | paper |\n|---|---|---|---|")
    for source, incidents in sources.items():
        runs = {key: (i, at) for i in incidents for key, at in i.fault_free_times().items()}
        alarms = [
            sum(bool(i.candidates(program, profile, at)) for i, at in runs.values())
            for profile in PROFILES
        ]
        print(f"| {source} | {len(runs)} | {alarms[0]} | {alarms[1]} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("incidents", type=Path)
    parser.add_argument("--program", type=Path, default=Path("build/release/bin/errsift"))
    parser.add_argument("--fault-free", action="store_true", help="count false alarms instead")
    parser.add_argument("--verbose", action="store_true", help="list the default's misses")
    options = parser.parse_args()
    sources = load(options.incidents)
    if not sources:
        parser.error(f"no folder in {options.incidents} has a case.json")
    if options.fault_free:
        score_fault_free(options.program, sources)
    else:
        score_incidents(options.program, sources, options.verbose)


if __name__ == "__main__":
    main()
