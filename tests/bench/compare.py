#!/usr/bin/env python3
"""Runs each workload on stagecue and on CLIPS 6.4 in turn, checks that they agree, and prints the ratios.

Needs `pip install clipspy==1.0.6`. Both read their rules and data from text. Stagecue is charged its whole
process, checksum included; CLIPS only loading and running, without Python's start-up or its checksum.
Times are CPU seconds; a ratio is the median over alternating pairs. Exits 1 if a target is missed.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from inputs import add_workload_arguments, parse_workload_arguments, read_suite, write_inputs

CLIPS_DRIVER = """
import json, os, sys, time, clips
peak = lambda: next(int(l.split()[1]) for l in open('/proc/self/status') if l.startswith('VmHWM')) / 1024
env = clips.Environment()
before, start = peak(), time.process_time()
env.load(sys.argv[1]); env.reset(); env.eval(f'(load-facts "{sys.argv[2]}")'); fired = env.run()
seconds, megabytes = time.process_time() - start, peak() - before
print(json.dumps([seconds, megabytes, ' '.join(map(str, env.eval('(checksum)'))), fired]), flush=True)
os._exit(0)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    checksum: str
    firings: int = 0


def command(binary: str, folder: Path) -> list[str]:
    words = [binary, "run", str(folder / "rules.ksl"), "--max-firings", "0"]
    for path in sorted(folder.glob("*.csv")):
        words += ["--load", f"{path.stem.split('-')[1]}={path}"]
    return words


def run_stagecue(binary: str, folder: Path) -> Run:
    child = subprocess.Popen(command(binary, folder), stdout=subprocess.PIPE, text=True)
    assert child.stdout
    output = child.stdout.read().strip()
    _, status, usage = os.wait4(child.pid, 0)
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output if status == 0 else f"status {status}")


def run_clips(folder: Path) -> Run:
    output = subprocess.check_output([sys.executable, "-c", CLIPS_DRIVER, folder / "rules.clp", folder / "data.fct"])
    return Run(*json.loads(output))


@contextmanager
def written(args: argparse.Namespace, name: str, scale: float) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # In its own process, because a child's peak memory starts from its parent's.
        writer = multiprocessing.Process(target=write_inputs, args=(args.suite, name, args.seed, scale, folder))
        writer.start()
        writer.join()
        yield folder


def measure(args: argparse.Namespace, name: str) -> list[tuple[Run, Run]]:
    with written(args, name, args.scale) as folder:
        return [(run_stagecue(args.binary, folder), run_clips(folder)) for _ in range(args.runs)]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    add_workload_arguments(parser)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--least", type=float, help="the ratio that each must reach (default: its own target, and half the memory)"
    )
    parser.add_argument("--median", type=float, help="the ratio that the median must reach (default: the suite's)")
    args = parse_workload_arguments(parser)
    suite = read_suite(args.suite)

    print(f"seed {args.seed}")
    print(f"{'workload':14} {'firings':>9} {'ours s':>8} {'CLIPS s':>8} {'ratio':>7} {'ours MB':>8} {'CLIPS MB':>9}")
    ratios: dict[str, float] = {}
    misses: list[str] = []
    for name in args.workloads:
        pairs = measure(args, name)
        ours, theirs = (min(side) for side in zip(*pairs, strict=True))
        if wrong := [a.checksum for a, b in pairs if a.checksum != b.checksum]:
            misses.append(f"{name} gave {wrong[0][:40]!r}, not {theirs.checksum!r}")
            continue
        ratio = ratios[name] = statistics.median(b.seconds / max(a.seconds, 0.001) for a, b in pairs)
        times = f"{ours.seconds:8.3f} {theirs.seconds:8.3f} {ratio:7.1f}"
        print(f"{name:14} {theirs.firings:9} {times} {ours.megabytes:8.0f} {theirs.megabytes:9.0f}", flush=True)
        if ratio < (suite.get("TARGETS", {}).get(name, suite["LEAST"]) if args.least is None else args.least):
            misses.append(f"{name} {ratio:.1f}x")
        if args.least is None and theirs.megabytes > 60 and ours.megabytes > theirs.megabytes / 2:
            misses.append(f"{name} uses over half of CLIPS's memory")
    median = statistics.median(ratios.values() or [0])
    if median < (suite["MEDIAN"] if args.median is None else args.median):
        misses.append("the median")
    shortfall = "; short: " + "; ".join(misses) if misses else ""
    print(f"median {median:.1f}x, least {min(ratios.values(), default=0):.1f}x{shortfall}")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
