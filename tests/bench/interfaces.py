#!/usr/bin/env python3
"""Times each command, loader, dump and export through the real binary, at a usual size and at ten times that.

    tests/bench/interfaces.py target/release/stagecue [WORD ...]

It prints a Markdown table of CPU time and peak memory, for the rows that have one of the words or else for all. The
time of a dump or an export includes its run. Peak memory cannot read below this script's own. It needs Linux.
"""

import argparse
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from editor import edit
from lending import write_folder

CROWD = Path(__file__).resolve().parents[2] / "rules/examples/crowd.ksl"
USUAL = {"rules": 1000, "loans": 20_000, "rows": 1000, "tests": 50, "agents": 10, "frames": 300}
SCALES = (1, 10)


class Case(NamedTuple):
    name: str
    grows: str
    arguments: str
    status: int = 0


class Cost(NamedTuple):
    seconds: float
    megabytes: float


LOAD = "--max-firings 0 --load loan=loans"
FORMATS = {"CSV": "csv", "TSV": "tsv", "JSON": "json", "JSON Lines": "jsonl"}
SCENES = {"agents": "--set agents={agents} --frames 300", "frames": "--set agents=10 --frames {frames}"}
CASES = [
    Case("`run`", "rules", "run policy.ksl --load loan=few.csv"),
    Case("`run`, facts", "loans", f"run facts.ksl {LOAD}.csv"),
    Case("`run`, aggregate members", "loans", f"run members.ksl {LOAD}.csv"),
    Case("`run`, a test against a moving aggregate", "rows", "run threshold.ksl --load loan=few.csv"),
    Case("`run`, scored matches", "loans", f"run scores.ksl {LOAD}.csv"),
    Case("`run`, conclusions", "loans", f"run conclusions.ksl {LOAD}.csv"),
    Case("`check`", "rules", "check policy.ksl"),
    Case("`check`, with errors", "rules", "check misspelt.ksl", 2),
    Case("`check --format json`, with warnings", "rules", "check doubtful.ksl --format json"),
    Case("`test --update`", "tests", "test many_tests.ksl --update"),
    Case("`test --coverage`", "tests", "test many_tests.ksl --update --coverage"),
    Case("`test`, of ten tests", "rules", "test many_rules.ksl --update"),
    Case("`fmt --check`", "rules", "fmt --check policy.ksl", 1),
    Case("`fmt`", "rules", "fmt untidy.ksl"),
    *(Case(f"load {name}", "loans", f"run idle.ksl {LOAD}.{ending}") for name, ending in FORMATS.items()),
    Case("load UTF-16", "loans", f"run idle.ksl {LOAD}.utf16.csv"),
    *(Case(f"dump {name}", "loans", f"run idle.ksl {LOAD}.csv --dump loan=out.{to}") for name, to in FORMATS.items()),
    Case("dump the blackboard", "loans", f"run idle.ksl {LOAD}.csv --dump out.json"),
    *(
        Case(f"export {ending or 'nothing'}", grows, f"run crowd.ksl {scene} {ending and f'--out out.{ending}'}")
        for grows, scene in SCENES.items()
        for ending in ("", "html", "glb", "bvh")
    ),
]


def sizes(scale: int) -> dict[str, int]:
    return {name: usual * scale for name, usual in USUAL.items()}


def prepare(folder: Path, scale: int, seed: int) -> None:
    folder.mkdir()
    (folder / CROWD.name).symlink_to(CROWD)
    write_folder(folder, sizes(scale), seed)


def measure(binary: Path, case: Case, folder: Path, scale: int) -> Cost:
    command = [str(binary), *case.arguments.format(**sizes(scale)).split()]
    with open(folder / "errors", "w") as errors:
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) != case.status:
        sys.exit(f"{' '.join(command)} did not end with status {case.status}\n{(folder / 'errors').read_text()}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def print_row(name: str, grows: str, usual: Cost, large: Cost) -> None:
    times = f"{usual.seconds * 1000:,.1f} | {large.seconds * 1000:,.1f} | {large.seconds / usual.seconds:.1f}"
    print(
        f"| {name} | {USUAL[grows]:,} {grows} | {times} | {usual.megabytes:.0f} | {large.megabytes:.0f} |", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda path: Path(path).resolve())
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    print(f"Seed {options.seed}.\n")
    print("| What | Usual size | ms | At ten times, ms | Growth | MB | At ten times, MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary:
        folders = [(Path(temporary) / str(scale), scale) for scale in SCALES]
        # In a process of its own, because a child's peak memory starts from its parent's.
        with multiprocessing.Pool(1) as pool:
            pool.starmap(prepare, [(folder, scale, options.seed) for folder, scale in folders])
        for case in CASES:
            if any(word in case.name for word in options.words):
                print_row(case.name, case.grows, *(measure(options.binary, case, *each) for each in folders))
        if any(word in "lsp" for word in options.words):
            sessions = [list(edit(options.binary, folder / "policy.ksl")) for folder, _ in folders]
            for usual, large in zip(*sessions, strict=True):
                print_row(f"`lsp`, {usual[0]}", "rules", Cost(*usual[1:]), Cost(*large[1:]))


if __name__ == "__main__":
    main()
