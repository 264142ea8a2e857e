"""Compares lifeband's cells with bgolly's, for random rules and for Golly's own patterns.

Each case is one RLE file, which both programs step. Their live cells must lie in the same
places, and rules with letters or counts must be printed alike.
"""

import argparse
import base64
import itertools
import random
import re
import string
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

# The x and y of each live cell.
Cells = set[tuple[int, int]]

PLANE = "plane"
# The grids to try. All but the plane are written as in the suffix of a Golly rule.
GRIDS = [
    PLANE,
    *("P30,20", "T30,20", "T30+5,20", "T30,20-3"),
    *("K30*,20", "K30*+1,20", "K30,20*", "C30,20", "S30"),
    *("T0,20", "T30,0", "P30,0", "P0,20"),
]
# These grids have neither a dead edge nor an endless side, so a B0 rule runs on them as in Golly.
CLOSED_GRIDS = [grid for grid in GRIDS if grid[0] in "TKCS" and not re.search(r"[T,]0", grid)]
BASE64 = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
# The names that lifeband's refusals use for the twisted grids, by Golly's letter for each.
TWISTED = {"K": "Klein bottle", "C": "cross-surface", "S": "sphere"}
# The letters of Hensel notation for each count of neighbours, from 0 to 8.
LETTERS = ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce", ""]
# The cells of each kind of MAP table, as places in the reading order of a 3 by 3 square.
MOORE = list(range(9))
HEXAGONAL = [7, 8, 3, 4, 5, 0, 1]
VON_NEUMANN = [1, 3, 4, 5, 7]
# Each reflection of that square lists where each place goes.
MIRROR_X = [2, 1, 0, 5, 4, 3, 8, 7, 6]
MIRROR_Y = [6, 7, 8, 3, 4, 5, 0, 1, 2]
TRANSPOSE = [0, 3, 6, 1, 4, 7, 2, 5, 8]


def mirrors_of(grid: str) -> list[list[int]]:
    """Returns the reflections that a pattern undergoes as it crosses the edges of a grid."""
    if grid.startswith("K"):
        return [MIRROR_X if "*" in grid.split(",")[0] else MIRROR_Y]
    return {"C": [MIRROR_X, MIRROR_Y], "S": [TRANSPOSE, MIRROR_X]}.get(grid[0], [])


def counting_rule(rng: random.Random, most: int, suffix: str) -> str:
    """Returns a random rule that only counts neighbours, of which a cell has `most`."""

    def counts(least: int) -> str:
        return "".join(str(n) for n in range(least, most + 1) if rng.random() < 0.5)

    return f"B{counts(1)}/S{counts(0)}{suffix}"


def hensel_rule(rng: random.Random) -> str:
    """Returns a random isotropic rule in Hensel notation, such as B2-a/S12."""

    def term(count: int) -> str:
        letters = "".join(rng.sample(LETTERS[count], rng.randint(0, len(LETTERS[count]))))
        return f"{count}{rng.choice(['', '-']) if letters else ''}{letters}"

    def counts(least: int) -> str:
        return "".join(term(n) for n in range(least, 9) if rng.random() < 0.7)

    return f"B{counts(1)}{rng.choice('/_')}S{counts(0)}"


def map_rule(rng: random.Random, places: list[int], mirrors: list[list[int]]) -> str:
    """Returns a random MAP rule with each symmetry in `mirrors` that its neighbourhood has."""
    mirrors = [mirror for mirror in mirrors if {mirror[at] for at in places} == set(places)]
    table: dict[frozenset[int], bool] = {frozenset(): False}
    bits = 0
    for states in itertools.product([False, True], repeat=len(places)):
        cells = frozenset(itertools.compress(places, states))
        alive = rng.random() < 0.5
        # All mirror images of a neighbourhood get the same result.
        unset = [cells]
        while unset:
            if (image := unset.pop()) not in table:
                table[image] = alive
                unset += [frozenset(mirror[at] for at in image) for mirror in mirrors]
        bits = bits << 1 | table[cells]
    digits = base64.b64encode(bits.to_bytes(2 ** len(places) // 8, "big")).decode()
    return "MAP" + rng.choice([digits, digits.rstrip("=")])


def with_b0(rule: str) -> str:
    """Returns `rule` with B0 added, so that empty space comes alive."""
    if not rule.startswith("MAP"):
        return "B0" + rule.removeprefix("B")
    # The first bit of the table is the highest of its first digit.
    return "MAP" + BASE64[BASE64.index(rule[3]) | 32] + rule[4:]


@dataclass(frozen=True)
class Family:
    """A kind of rule, of which random ones are tried."""

    # Makes a random rule for the given grid.
    rule: Callable[[random.Random, str], str]
    # The letters of the twisted grids that may refuse such a rule, for lack of their symmetry.
    may_be_refused_on: str = ""


FAMILIES = {
    "totalistic": Family(lambda rng, _: counting_rule(rng, 8, "")),
    "hexagonal": Family(lambda rng, _: counting_rule(rng, 6, "H"), "KCS"),
    "von-neumann": Family(lambda rng, _: counting_rule(rng, 4, "V")),
    "hensel": Family(lambda rng, _: hensel_rule(rng)),
    "map": Family(lambda rng, _: map_rule(rng, MOORE, []), "KCS"),
    "map-mirrored": Family(lambda rng, grid: map_rule(rng, MOORE, mirrors_of(grid))),
    "map-hexagonal": Family(lambda rng, grid: map_rule(rng, HEXAGONAL, mirrors_of(grid)), "KCS"),
    "map-von-neumann": Family(lambda rng, grid: map_rule(rng, VON_NEUMANN, mirrors_of(grid))),
}


def soup(rng: random.Random, rule: str, grid: str, generation: int = 0) -> str:
    """Returns an RLE soup that fills the grid, or 30 by 20 cells of an endless grid."""
    width, height = 30, 30 if grid.startswith("S") else 20
    rows = ("".join(rng.choices("bo", k=width)) for _ in range(height))
    suffix = "" if grid == PLANE else f":{grid}"
    header = f"#CXRLE Pos={-width // 2},{-height // 2} Gen={generation}\n"
    header += f"x = {width}, y = {height}"
    return f"{header}, rule = {rule}{suffix}\n" + "$\n".join(rows) + "!\n"


def read_rle(path: Path) -> tuple[str, Cells]:
    """Returns a file's rule without its grid, and the live cells in Golly's coordinates."""
    text = path.read_text()
    position = re.search(r"^#CXRLE.*Pos=(-?\d+),(-?\d+)", text, re.MULTILINE)
    header, *lines = (line for line in text.splitlines() if not line.startswith("#"))
    width, height = map(int, re.findall(r"\d+", header)[:2])
    rule, _, grid = header.partition("rule = ")[2].partition(":")
    unstated = (-(width // 2), -(height // 2)) if grid else (0, 0)
    left, y = (int(position[1]), int(position[2])) if position else unstated
    x = left
    cells: Cells = set()
    for digits, state in re.findall(r"(\d*)([bo$])", "".join(lines)):
        count = int(digits or 1)
        if state == "o":
            cells.update((x + step, y) for step in range(count))
        x, y = (left, y + count) if state == "$" else (x + count, y)
    return rule, cells


def read_macrocell(path: Path) -> tuple[str, Cells]:
    """Returns the rule and the live cells of a macrocell file, as `read_rle` does for RLE.

    bgolly is asked for this format because its RLE does not tell where the cells are.
    """
    rule = ""
    level = 3
    nodes: list[Cells] = [set()]
    for line in path.read_text().splitlines()[1:]:
        if line.startswith("#R"):
            rule = line[3:].partition(":")[0]
        elif line[0] in ".*$":
            rows = enumerate(line.split("$"))
            nodes.append({(x, y) for y, row in rows for x, cell in enumerate(row) if cell == "*"})
        elif line[0] != "#":
            level, *quarters = map(int, line.split())
            half = 1 << (level - 1)
            corners = zip([(0, 0), (half, 0), (0, half), (half, half)], quarters, strict=True)
            nodes.append({(x + dx, y + dy) for (dx, dy), at in corners for x, y in nodes[at]})
    half = 1 << (level - 1)
    return rule, {(x - half, y - half + 1) for x, y in nodes[-1]}


def run(*command: object) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, timeout=300, check=False)


def step_ours(
    lifeband: Path, pattern: Path, generations: int, output: Path, refusal: str | None
) -> str | None:
    """Steps a pattern with lifeband, and returns None if that works.

    Otherwise it returns "refused" if the error message contains `refusal`, or else the message.
    """
    stepped = run(lifeband, "step", pattern, "-n", generations, "-o", output)
    if stepped.returncode == 0:
        return None
    is_expected = refusal is not None and refusal in stepped.stderr
    return "refused" if is_expected else stepped.stderr.strip()


def compare(lifeband: Path, pattern: Path, generations: int, refusal: str | None = None) -> str:
    """Steps a pattern with both programs, and returns "equal" or what is wrong.

    It returns "refused" if lifeband fails with a message that contains `refusal`.
    """
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.rle"), Path(folder, "theirs.mc")
        failure = step_ours(lifeband, pattern, generations, ours, refusal)
        if failure is not None:
            return failure
        # Only HashLife writes macrocell files.
        golly = run(
            "bgolly", "-a", "HashLife", "-q", "-q", "-m", generations, "-o", theirs, pattern
        )
        if not theirs.exists():
            return f"bgolly failed: {golly.stdout}{golly.stderr}"
        our_rule, our_cells = read_rle(ours)
        their_rule, their_cells = read_macrocell(theirs)
    if our_cells != their_cells:
        return f"{len(our_cells ^ their_cells)} cells differ at generation {generations}"
    # Golly keeps the family that a rule was typed in, where lifeband may find a simpler one.
    is_same_family = our_rule[0] == their_rule[0] == "B" and our_rule[-1] not in "HV"
    if is_same_family and their_rule[-1] not in "HV" and our_rule != their_rule:
        return f"the rule prints as {our_rule}, but in Golly as {their_rule}"
    return "equal"


def compare_b0(
    lifeband: Path, pattern: Path, start: int, generations: int, refusal: str | None
) -> str:
    """Does the work of `compare` for a B0 rule, and a pattern that is at generation `start`.

    Only QuickLife runs every such rule, and its RLE does not tell where the cells are. So the
    shapes that the two programs write are compared, and not their places.
    """
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.rle"), Path(folder, "theirs.rle")
        failure = step_ours(lifeband, pattern, generations, ours, refusal)
        if failure is not None:
            return failure
        end = start + generations
        golly = run("bgolly", "-a", "QuickLife", "-q", "-q", "-m", end, "-o", theirs, pattern)
        if not theirs.exists():
            return f"bgolly failed: {golly.stdout}{golly.stderr}"
        differing = shape_of(read_rle(ours)[1]) ^ shape_of(read_rle(theirs)[1])
    return f"{len(differing)} cells differ at generation {end}" if differing else "equal"


def shape_of(cells: Cells) -> Cells:
    """Returns the cells, moved so that the box around them starts at 0,0."""
    left = min((x for x, _ in cells), default=0)
    top = min((y for _, y in cells), default=0)
    return {(x - left, y - top) for x, y in cells}


def random_cases(args: argparse.Namespace) -> Iterator[tuple[str, str, str]]:
    """Compares soups under random rules, and yields the group, name and outcome of each case."""
    with tempfile.TemporaryDirectory() as folder:
        pattern = Path(folder, "soup.rle")
        for grid, name, number in itertools.product(args.grids, args.families, range(args.rules)):
            rng = random.Random(f"{args.seed} {grid} {name} {number}")
            family = FAMILIES[name]
            rule = family.rule(rng, grid)
            pattern.write_text(soup(rng, rule, grid))
            refusal = TWISTED[grid[0]] if grid[0] in family.may_be_refused_on else None
            generations = rng.choice([1, rng.randint(2, 30), rng.randint(31, 100)])
            yield grid, rule, compare(args.lifeband, pattern, generations, refusal)
            if grid in CLOSED_GRIDS:
                rule = with_b0(rule)
                start = rng.randint(0, 1)
                pattern.write_text(soup(rng, rule, grid, start))
                outcome = compare_b0(args.lifeband, pattern, start, generations, refusal)
                yield f"{grid} with B0", rule, outcome


def pattern_cases(args: argparse.Namespace) -> Iterator[tuple[str, str, str]]:
    """Compares Golly's own patterns, and yields the group, name and outcome of each case."""
    patterns = sorted(args.patterns.rglob("*.rle"))
    if not patterns:
        sys.exit(f"{args.patterns}: no patterns; install golly, or give --no-patterns")
    for pattern in patterns:
        yield "patterns", pattern.name, compare(args.lifeband, pattern, args.generations)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("lifeband", type=Path, help="the binary to check")
    add("--grids", nargs="*", choices=GRIDS, default=GRIDS, metavar="GRID", help=" ".join(GRIDS))
    add("--families", nargs="+", choices=list(FAMILIES), default=list(FAMILIES))
    add("--rules", type=int, default=5, help="random rules of each family on each grid")
    add("--seed", type=int, default=0)
    add("--patterns", type=Path, default=Path("/usr/share/golly/Patterns/Non-Totalistic"))
    add("--no-patterns", action="store_true", help="check only random rules")
    add("--generations", type=int, default=500, help="how far to step each pattern")
    args = parser.parse_args()

    counts: dict[str, Counter[str]] = {}
    patterns = iter(()) if args.no_patterns else pattern_cases(args)
    for group, name, outcome in itertools.chain(random_cases(args), patterns):
        if outcome not in ("equal", "refused"):
            print(f"{group}: {name}: {outcome}", flush=True)
            outcome = "wrong"
        counts.setdefault(group, Counter())[outcome] += 1
    for group, count in counts.items():
        print(f"{group}: " + ", ".join(f"{n} {outcome}" for outcome, n in sorted(count.items())))
    return int(any(count["wrong"] for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
