#!/usr/bin/env python3
"""Times the REPL's commands on a small and a large blackboard, through a pipe to the real binary.

    tests/bench/repl.py target/release/stagecue [--facts 1000 1000000]

It exits 1 if, at the largest size, `:step`, `:undo` or `:whynot` takes a tenth of the load's time or more. The load is
that of `stagecue run`, which is less than the REPL's start: that also takes the first checkpoint.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RULES = """
frame global ; default flagged is 0 .
relation is_huge(Amount) if Amount > 1000000 .
rule flag if payment(Id, From, _, Amount) and Amount > 9900 and not cleared(From)
  then remember that suspect(Id) and add 1 to flagged .
rule freeze if payment(_, From, _, Amount) and is_huge(Amount) then remember that frozen(From) .
rule refund if payment(Id, _, To, _) and closed(To) then remember that refunded(Id) .
rule report if suspect(Id) and payment(Id, From, _, _) then remember that reported(From) .
ruleset audit contains flag, report .
cleared(0), closed(nobody) .
"""

# Each is timed the first time it comes, with whatever it has to set up. The order matters.
COMMANDS = [
    ":step",
    ":step ",
    ":undo",
    ":whynot refund",
    ":whynot freeze",
    ":whynot report",
    ":redo",
    ":mark here",
    ":agenda",
    ":facts",
    ":rules",
    "? payment(77, From, To, Amount)",
    "cleared(5) .",
    ":run audit",
    ":why reported(_)",
    ":diff here",
    ":back",
    ":goto here",
    "rule extra if frozen(X) then echo(X) .",
    ":undo ",
    ":reload",
    ":save state.json",
    ":restore state.json",
    ":reset",
]
BOUNDED = (":step", ":undo", ":whynot")
# Taking back a definition compiles nothing, but rebuilds the blackboard for the earlier program.
NAMES = {":step ": ":step (again)", ":undo ": ":undo (of a definition)"}


class Repl:
    def __init__(self, command: list[str], folder: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, cwd=folder, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
        )

    def time(self, line: str) -> float:
        """Sends a line, and then one whose answer shows that the first is done."""
        assert self.process.stdin and self.process.stdout
        started = time.perf_counter()
        print(f"{line}\n:limit 50", file=self.process.stdin, flush=True)
        for answer in self.process.stdout:
            if answer.startswith("error"):
                sys.exit(f"{line}: {answer}")
            if answer.startswith("Lists are cut"):
                return time.perf_counter() - started
        sys.exit(f"the REPL ended at {line}")


def measure(binary: Path, facts: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder, chance, accounts = Path(name), random.Random(1), max(facts // 20, 2)
        rows = (
            f"{i},{chance.randrange(accounts)},{chance.randrange(accounts)},{chance.randrange(10000)}\n"
            for i in range(facts)
        )
        (folder / "payments.csv").write_text("id,payer,payee,amount\n" + "".join(rows))
        (folder / "audit.ksl").write_text(RULES + "ruleset idle contains freeze ; terminate when 1 is 1 .")
        inputs = ["audit.ksl", "--load", "payment=payments.csv"]

        started = time.perf_counter()
        subprocess.run([binary, "run", *inputs, "--do", "invoke ruleset idle"], cwd=folder, check=True)
        times = {"load (stagecue run)": time.perf_counter() - started}
        repl = Repl([str(binary), "repl", *inputs], folder)
        times["start (stagecue repl)"] = repl.time("")
        for line in COMMANDS:
            if line == ":reload":
                (folder / "audit.ksl").write_text(RULES)
            times[line] = repl.time(line)
        repl.process.communicate()
        return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--facts", type=int, nargs="+", default=[1000, 1_000_000])
    options = parser.parse_args()
    results = [measure(options.binary.resolve(), facts) for facts in sorted(options.facts)]
    largest = results[-1]
    load = largest["load (stagecue run)"]
    print(f"{'ms':40}" + "".join(f"{facts:>12,}" for facts in sorted(options.facts)) + "   of the load")
    for line in largest:
        cells = "".join(f"{times[line] * 1000:12.2f}" for times in results)
        print(f"{NAMES.get(line, line):40}{cells}{largest[line] / load:14.1%}")
    slow = [line for line in COMMANDS if line.startswith(BOUNDED) and line != ":undo " and largest[line] >= load / 10]
    if slow:
        print("a tenth of the load or more:", ", ".join(slow))
    return 1 if slow else 0


if __name__ == "__main__":
    sys.exit(main())
