#!/usr/bin/env python3
"""Writes workloads' rules and data, for both engines, each into FOLDER/WORKLOAD.

Stagecue reads rules.ksl and each N-NAME.csv, in order, as `--load NAME=…`. CLIPS reads rules.clp and data.fct.
"""

import argparse
import csv
import random
import runpy
from pathlib import Path
from typing import Any


def read_suite(suite: Path) -> dict[str, Any]:
    return runpy.run_path(str(suite / "workloads.py"))


def find_suite(name: str) -> Path:
    beside = Path(__file__).parent / name
    return beside if beside.is_dir() else Path(name)


def add_workload_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workloads", nargs="*", help="default: all in the suite")
    parser.add_argument("--suite", type=find_suite, default="core", help="core, shapes, or a folder laid out like them")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))


def parse_workload_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    args = parser.parse_intermixed_args()
    known = list(read_suite(args.suite)["WORKLOADS"])
    if unknown := [name for name in args.workloads if name not in known]:
        parser.error(f"no workload {unknown[0]} in this suite; it has {', '.join(known)}")
    args.workloads = args.workloads or known
    return args


def write_inputs(suite: Path, name: str, seed: int, scale: float, folder: Path) -> None:
    program, make_data = read_suite(suite)["WORKLOADS"][name]
    tables = make_data(random.Random(seed), scale)
    folder.mkdir(parents=True, exist_ok=True)
    for ending in (".ksl", ".clp"):
        text = (suite / "programs" / (program + ending)).read_text()
        (folder / ("rules" + ending)).write_text(text + "\n".join(tables.pop(ending, [])) + "\n")
    with open(folder / "data.fct", "w") as facts:
        for index, (kind, rows) in enumerate(tables.items()):
            with open(folder / f"{index}-{kind}.csv", "w", newline="") as file:
                writer = csv.DictWriter(file, rows[0].keys(), lineterminator="\n")
                writer.writeheader()
                writer.writerows(rows)
            facts.writelines(f"({kind} {' '.join(f'({k} {v})' for k, v in row.items())})\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    add_workload_arguments(parser)
    args = parse_workload_arguments(parser)
    for name in args.workloads:
        write_inputs(args.suite, name, args.seed, args.scale, args.folder / name)


if __name__ == "__main__":
    main()
