"""Rule files and tables about a lending library, of any size, for interfaces.py."""

import csv
import json
import random
from pathlib import Path

FRAMES = """% Loans, and what follows from them.
frame loan ; slots id, reader, title, branch, days, fine, due ; default state is open .
frame notice ; slots loan, text .
template is_barred ^ is barred .
template owes ^ owes ^ .
relation R is barred if R owes Sum and Sum > 40 .
"""

# Each takes a number of its own, a branch and a limit.
SHAPES = [
    """% Branch {branch} is strict.
rule late_{n} if L is a loan whose branch is b{branch} and whose days is greater than {limit}
  then remember that flagged(L's id, late_{n}) ; because it is more than {limit} days late .""",
    """rule fine_{n} if L is a loan and the branch of L is b{branch} and L's fine * 1.5 >= {limit}.25
  and not flagged(L's id, _) then remember that L's reader owes {limit} ; score {limit} .""",
    """relation long_{n}(L) if L's days > {limit} or L's state is lost .
rule warn_{n} if L is a loan whose branch is b{branch} and long_{n}(L) and L's reader is barred
  then _ is a new notice whose loan is L and whose text is 'Bitte zurückgeben ({n})' .""",
    """function rate_{n}(Days) = if Days < {limit} then 0 else (Days - {limit}) / 4 .
rule total_{n} if Sum is the sum of rate_{n}(L's days) for [ L is a loan whose branch is b{branch} ] and Sum > 9
  then remember that flagged(b{branch}, total_{n}) .""",
]

# Programs whose work grows with the loans.
PROGRAMS = {
    "idle": "",
    "facts": """rule lend if L is a loan then remember that lent(L's reader, L's title, L's id) .
        rule again if lent(R, T, A) and lent(R, T, B) and A < B then remember that liked(R, T) .""",
    "members": """rule count if Sum is the sum of L's fine for [ L is a loan whose state is open ]
        then unpaid becomes Sum .
        rule pay if L is a loan whose state is open then L's state becomes paid .""",
    "threshold": """rule waive if L is a loan whose state is open
        and L's fine < the average of M's fine for [ M is a loan whose state is open ] / 2
        then L's state becomes waived .""",
    "scores": "rule recall if L is a loan whose state is open then L's state becomes recalled ; score L's days .",
    "conclusions": """rule late if L is a loan whose state is open and whose days > 9 then conclude that late(L) .
        rule watch if late(L) then conclude that watched(L's reader) .
        rule return if L is a loan whose state is open then L's state becomes returned .""",
}


def policy(rules: int, chance: random.Random) -> str:
    numbers = ({"n": n, "branch": chance.randrange(rules), "limit": chance.randrange(60)} for n in range(rules))
    return FRAMES + "".join(chance.choice(SHAPES).format(**each) + "\n" for each in numbers)


def tests(count: int) -> str:
    scene = "_ is a new loan whose id is {0} and whose branch is b{0} and whose days is 70 and whose fine is 50"
    return "".join(f"test case_{n} ; do {scene.format(n)} and whose reader is ann .\n" for n in range(count))


def write_loans(folder: Path, name: str, count: int, branches: int, chance: random.Random) -> None:
    """Writes one table in every format."""
    rows = [
        {
            "id": n,
            "reader": f"reader {chance.randrange(count // 5 + 1)}",
            "title": chance.choice(["Émile", "War, and Peace", 'The "Idiot"', "Kim", "Middlemarch"]),
            "branch": f"b{chance.randrange(branches)}",
            "days": chance.randrange(90),
            "fine": chance.randrange(5000) / 100,
            "due": f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
        }
        for n in range(count)
    ]
    for ending, separator, encoding in [("csv", ",", "utf-8"), ("tsv", "\t", "utf-8"), ("utf16.csv", ";", "utf-16")]:
        with open(folder / f"{name}.{ending}", "w", newline="", encoding=encoding) as file:
            writer = csv.DictWriter(file, rows[0].keys(), delimiter=separator)
            writer.writeheader()
            writer.writerows(rows)
    (folder / f"{name}.json").write_text(json.dumps(rows))
    (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_folder(folder: Path, size: dict[str, int], seed: int) -> None:
    chance = random.Random(seed)
    text = policy(size["rules"], chance)
    files = {name: FRAMES + program for name, program in PROGRAMS.items()} | {
        "policy": text,
        "misspelt": text.replace("L's fine", "L's fnie").replace("and long_", "and lnog_"),
        "doubtful": text.replace("flagged(L's id, _)", "flagged(L's id, Why)").replace("and long_", "and lnog_"),
        "many_tests": policy(200, random.Random(seed)) + tests(size["tests"]),
        "many_rules": text + tests(10),
        "untidy": text,
    }
    for name, content in files.items():
        (folder / f"{name}.ksl").write_text(content, encoding="utf-8")
    write_loans(folder, "loans", size["loans"], 50, chance)
    write_loans(folder, "few", size["rows"], size["rules"], chance)
