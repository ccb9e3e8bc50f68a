"""The data for workloads of other shapes. A workload takes a seeded generator and a scale, and returns its tables."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from random import Random

Rows = list[dict[str, object]]
Tables = dict[str, Rows]


def table(columns: str, rows: Iterable[Iterable[object]]) -> Rows:
    return [dict(zip(columns.split(), row, strict=True)) for row in rows]


def sized(count: int, scale: float) -> int:
    return max(4, int(count * scale))


def pairs(rng: Random, count: int, left: int, right: int) -> list[tuple[int, int]]:
    return list(dict.fromkeys((rng.randrange(left), rng.randrange(right)) for _ in range(count)))


# The labellings of trihedral junctions, arms counter-clockwise. No solid hides another, so there are no tees.
JUNCTIONS = {
    "ell": ["inward outward", "outward inward", "convex inward", "outward convex", "concave outward", "inward concave"],
    "arrow": ["inward convex outward", "concave convex concave", "convex concave convex"],
    "fork": [
        "convex convex convex",
        "concave concave concave",
        "concave outward inward",
        "inward concave outward",
        "outward inward concave",
    ],
}


def waltz(rng: Random, scale: float) -> Tables:
    """A row of staircases, seen from above and from the right."""
    ids: dict[tuple[int, int], int] = {}
    lines, rims = [], []
    for solid in range(sized(250, scale)):
        steps = rng.randint(1, 12)
        xs = list(accumulate((rng.randint(4, 9) for _ in range(steps)), initial=200 * solid))[::-1]
        ys = list(accumulate((rng.randint(4, 9) for _ in range(steps)), initial=0))
        front = [(xs[(i // 2)], ys[(i + 1) // 2]) for i in range(2 * steps + 1)]
        back = [(x + 2, y + 1) for x, y in front]
        corner = (xs[-1], 0)
        drawn = [*pairwise([corner, *front, corner]), *pairwise(back), *zip(front, back, strict=True)]
        lines += [[ids.setdefault(end, len(ids)) for end in line] for line in drawn]
        rims.append((ids[corner], ids[front[-1]]))
    catalogue = [
        (shape, k, arm, label)
        for shape, labellings in JUNCTIONS.items()
        for k, labels in enumerate(labellings, 1)
        for arm, label in enumerate(labels.split(), 1)
    ]
    mirrors = [("convex", "convex"), ("concave", "concave"), ("inward", "outward"), ("outward", "inward")]
    return {
        "catalogue": table("shape k arm label", catalogue),
        "mirror": table("a b", mirrors),
        "point": table("id x y", [(i, x, y) for (x, y), i in ids.items()]),
        "line": table("a b", rng.sample(lines, len(lines))),
        "rim": table("a b", rims),
    }


def box_of(cell: int) -> int:
    return cell // 27 * 3 + cell % 9 // 3


LINES = [{c for c in range(81) if line == (c // 9 if across else c % 9)} for across in (0, 1) for line in range(9)]
BOXES = [{c for c in range(81) if box_of(c) == box} for box in range(9)]
PEERS = [set().union(*(unit for unit in LINES + BOXES if cell in unit)) for cell in range(81)]


def yields_to_deduction(grid: list[int]) -> bool:
    """Whether the rules of sudoku.ksl can finish the grid."""
    places = {digit: set(range(81)) for digit in range(1, 10)}
    found, blank = [(cell, digit) for cell, digit in enumerate(grid) if digit], set(range(81))
    while blank:
        before = sum(map(len, places.values()))
        for cell, digit in found:
            blank.discard(cell)
            places[digit] -= PEERS[cell]
            for cells in places.values():
                cells.discard(cell)
        found = [(c, fit[0]) for c in blank if len(fit := [d for d in places if c in places[d]]) == 1]
        for digit, cells in places.items():
            found += [(min(inside), digit) for unit in LINES + BOXES if len(inside := cells & unit) == 1]
            for box in BOXES:
                for line in LINES:
                    if (inside := cells & box) and inside <= line:
                        cells -= line - box
        if blank and not found and before == sum(map(len, places.values())):
            return False
    return True


def shuffled_grid(rng: Random, grid: list[int]) -> list[int]:
    rows, cols = ([3 * band + i for band in rng.sample(range(3), 3) for i in rng.sample(range(3), 3)] for _ in "rc")
    digits = [0, *rng.sample(range(1, 10), 9)]
    return [digits[grid[9 * row + col]] for row in rows for col in cols]


def sudoku(rng: Random, scale: float) -> Tables:
    puzzles = []
    for _ in range(4):
        grid = shuffled_grid(rng, [(3 * (cell // 9) + cell // 27 + cell) % 9 + 1 for cell in range(81)])
        for cell in rng.sample(range(81), 81):
            if yields_to_deduction(dug := [*grid[:cell], 0, *grid[cell + 1 :]]):
                grid = dug
        puzzles.append(grid)
    grids = [shuffled_grid(rng, puzzles[i % 4]) for i in range(sized(60, scale))]
    cells = [(g, c // 9, c % 9, box_of(c), digit) for g, grid in enumerate(grids) for c, digit in enumerate(grid)]
    return {"cell": table("grid row col box digit", cells)}


def cryptarithm(rng: Random, scale: float) -> Tables:
    count = sized(120, scale)
    return {"extra": table("k", zip(rng.sample(range(max(5000, count)), count)))}


def triangles(rng: Random, scale: float) -> Tables:
    nodes = sized(2500, scale)
    near = {(a, (a + step - 150) % nodes) for a, step in pairs(rng, 20 * nodes, nodes, 300)}
    edges = sorted((a, b) for a, b in near if a != b)
    return {"edge": table("a b", rng.sample(edges, len(edges)))}


def prerequisites(rng: Random, scale: float) -> Tables:
    count = sized(30_000, scale)
    ids = rng.sample(range(count), count)
    held = {rng.randrange(count * 9 // 10, count) for _ in range(3)}
    needs = {
        (ids[i], ids[rng.randrange(max(0, i - 2000), i)]) for i in range(1, count) for _ in range(rng.randint(1, 7))
    }
    return {
        "needs": table("job other", sorted(needs)),
        "job": table("id state", sorted((ids[i], "held" if i in held else "waiting") for i in range(count))),
    }


def smallest(rng: Random, scale: float) -> Tables:
    desks = sized(100, scale)
    tickets = [(desk, deadline) for desk in range(desks) for deadline in rng.sample(range(10**5), 300)]
    return {
        "desk": table("id served total", [(i, 0, 0) for i in range(desks)]),
        "ticket": table("queue deadline", rng.sample(tickets, len(tickets))),
    }


def alarms(rng: Random, scale: float) -> Tables:
    sensors, zones, sites = 4000, 2000, 1000
    return {
        "muted": table("zone", zip(rng.sample(range(zones), zones // 10))),
        "part": table("zone site", [(zone, rng.randrange(sites)) for zone in range(zones)]),
        "sensor": table("id zone level", [(i, rng.randrange(zones), rng.randrange(100)) for i in range(sensors)]),
        "driver": table(
            "n limit sensors sites turn watched alerts", [(0, sized(150_000, scale), sensors, sites, 0, 0, 0)]
        ),
    }


def shortest(rng: Random, scale: float) -> Tables:
    width = 20
    nodes = width * sized(1200, scale)
    ends = [(a, b) for a in range(nodes) for b in (a - width, a - 1, a + 1, a + width) if 0 <= b < nodes]
    return {"road": table("a b length", [(a, b, rng.randint(1, 99)) for a, b in ends])}


def totals(rng: Random, scale: float) -> Tables:
    accounts, branches = 20_000, 100
    return {
        "branch": table("id peak", [(i, 0) for i in range(branches)]),
        "account": table(
            "id home balance", [(i, rng.randrange(branches), rng.randrange(1000)) for i in range(accounts)]
        ),
        "driver": table("n limit accounts turn", [(0, sized(150_000, scale), accounts, 0)]),
    }


def auction(rng: Random, scale: float) -> Tables:
    bids, lots = 10_000, 200
    return {
        "lot": table("id price moves", [(i, -1, 0) for i in range(lots)]),
        "bid": table("id item amount", [(i, rng.randrange(lots), rng.randrange(10_000)) for i in range(bids)]),
        "driver": table("n limit bids turn", [(0, sized(100_000, scale), bids, 0)]),
    }


def access(rng: Random, scale: float) -> Tables:
    users, files, teams = sized(5000, scale), sized(10_000, scale), 60
    requests = pairs(rng, 10 * users, users, files)
    return {
        "owns": table("user file", rng.sample(requests, len(requests) // 10)),
        "member": table("user team", pairs(rng, 2 * users, users, teams)),
        "shared": table("file team", pairs(rng, 3 * files, files, teams)),
        "public": table("file", zip(rng.sample(range(files), 1 + files // 20))),
        "banned": table("user", zip(rng.sample(range(users), 1 + users // 20))),
        "request": table("user file", requests),
        "invited": table("user team", pairs(rng, 4 * users, users, teams)),
    }


def ancestry(rng: Random, scale: float) -> Tables:
    people = sized(20_000, scale)
    boss = [0, *(rng.randrange(i // 3, i // 2 + 1) for i in range(1, people))]
    claims = set()
    for claimant in (rng.randrange(1, people) for _ in range(2 * people)):
        signer = claimant if rng.random() < 0.7 else rng.randrange(people)
        for _ in range(rng.randint(1, 8)):
            signer = boss[signer]
        claims.add((claimant, signer))
    posts = rng.sample(list(enumerate(boss))[1:], people - 1)
    vacant = 1 + people // 10
    return {
        "reports": table("a b", posts[vacant:]),
        "claim": table("a b", sorted(claims)),
        "vacancy": table("a b", posts[:vacant]),
    }


def slot_chains(rng: Random, scale: float) -> Tables:
    regions, towns, customers, orders = 200, 1000, 5000, 20_000
    return {
        "region": table("id rate", [(i, rng.randrange(1000)) for i in range(regions)]),
        "town": table("id region_id", [(i, rng.randrange(regions)) for i in range(towns)]),
        "customer": table("id town_id", [(i, rng.randrange(towns)) for i in range(customers)]),
        "order": table("id customer_id applied paid", [(i, rng.randrange(customers), -1, 0) for i in range(orders)]),
        "driver": table("n limit regions", [(0, sized(3000, scale), regions)]),
    }


def inheritance(rng: Random, scale: float) -> Tables:
    kinds = ["equipment", "press", "vehicle", "van", "truck", "tanker", "fuel_tanker"]
    rows = [(i, rng.choice(kinds), rng.randint(3, 9)) for i in range(sized(6000, scale))]
    return {"purchase": table("id kind rounds", rows)}


def local_sales(rng: Random, scale: float) -> Tables:
    orders, customers, products, suppliers = (sized(n, scale) for n in (100_000, 10_000, 2000, 200))
    return {
        "customer": table("id city", [(i, rng.randrange(4)) for i in range(customers)]),
        "supplier": table("id city", [(i, rng.randrange(4)) for i in range(suppliers)]),
        "product": table(
            "id maker price", [(i, rng.randrange(suppliers), rng.randrange(500)) for i in range(products)]
        ),
        "order": table(
            "id buyer item", [(i, rng.randrange(customers), rng.randrange(products)) for i in range(orders)]
        ),
    }


# workload: (its program in programs/, its data)
WORKLOADS = {
    "waltz": ("waltz", waltz),
    "sudoku": ("sudoku", sudoku),
    "cryptarithm": ("cryptarithm", cryptarithm),
    "triangles": ("triangles", triangles),
    "prerequisites": ("prerequisites", prerequisites),
    "smallest": ("smallest", smallest),
    "alarms": ("alarms", alarms),
    "shortest": ("shortest", shortest),
    "totals": ("totals", totals),
    "auction": ("auction", auction),
    "access": ("access", access),
    "ancestry": ("ancestry", ancestry),
    "slot_chains": ("slot_chains", slot_chains),
    "inheritance": ("inheritance", inheritance),
    "tidy": ("tidy", local_sales),
    "clumsy": ("clumsy", local_sales),
}

LEAST = 3
MEDIAN = 8
