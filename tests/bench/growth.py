#!/usr/bin/env python3
"""Times each workload on stagecue alone, at one scale and at ten times that. Exits 1 if a firing's cost doubles."""

import argparse
import subprocess
import sys

from compare import command, run_stagecue, written
from inputs import add_workload_arguments, parse_workload_arguments


def nanoseconds_per_firing(args: argparse.Namespace, name: str, scale: float) -> float:
    with written(args, name, scale) as folder:
        # `--stats` times each rule, which slows the run, so it serves only to count.
        stats = subprocess.run([*command(args.binary, folder), "--stats"], capture_output=True, text=True, check=True)
        seconds = min(run_stagecue(args.binary, folder).seconds for _ in range(args.runs))
    return 1e9 * seconds / int(stats.stderr.split("firings")[1].split()[0])


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    add_workload_arguments(parser)
    parser.add_argument("--runs", type=int, default=3)
    args = parse_workload_arguments(parser)

    print(f"seed {args.seed}\n{'workload':14} {'ns a firing':>12} {'at ten times':>13} {'growth':>7}")
    worst = 0.0
    for name in args.workloads:
        usual, large = (nanoseconds_per_firing(args, name, scale) for scale in (args.scale, 10 * args.scale))
        print(f"{name:14} {usual:12.0f} {large:13.0f} {large / usual:7.2f}", flush=True)
        worst = max(worst, large / usual)
    return worst > 2


if __name__ == "__main__":
    sys.exit(main())
