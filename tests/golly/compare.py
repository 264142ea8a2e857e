"""Compares lifeband's cells with bgolly's, for random rules and for Golly's own patterns.

Each case is one pattern file, which both programs step. Their cells must have the same states in
the same places, and rules with letters or counts must be printed alike.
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

# The x, y and state of each cell whose state is not 0.
Cells = set[tuple[int, int, int]]

PLANE = "plane"
# The grids to try. All but the plane are written as in the suffix of a Golly rule.
GRIDS = [
    PLANE,
    *("P30,20", "T30,20", "T30+5,20", "T30,20-3"),
    *("K30*,20", "K30*+1,20", "K30,20*", "C30,20", "S30"),
    *("T0,20", "T30,0", "P30,0", "P0,20"),
]
# The grids that Golly has for Larger than Life and HROT.
RANGE_GRIDS = (PLANE, "P30,20", "T30,20")
# The folders of Golly's patterns that are compared, with the algorithm that bgolly needs for each.
PATTERN_FOLDERS = {
    "Non-Totalistic": "HashLife",
    "Generations": "Generations",
    "Larger-than-Life": "Larger than Life",
}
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


def range_counts(rng: random.Random, least: int, most: int) -> tuple[int, int]:
    """Returns the ends of a random range of counts, which is likely to keep a soup changing."""
    low = rng.randint(least, max(least, most // 3))
    return low, rng.randint(low, min(most, low + most // 2))


def larger_than_life_rule(rng: random.Random) -> str:
    """Returns a random Larger than Life rule, on one of the neighbourhoods of Golly 3.3."""
    radius = rng.randint(1, 7)
    letter = rng.choice("MNC")
    # Von Neumann's is the smallest of the three neighbourhoods.
    most = (4 if letter == "M" else 2) * radius * (radius + 1)
    survival = "{}..{}".format(*range_counts(rng, 1, most))
    birth = "{}..{}".format(*range_counts(rng, 1, most))
    states = rng.choice([0, random_states(rng)])
    return f"R{radius},C{states},M{rng.randint(0, 1)},S{survival},B{birth},N{letter}"


def hrot_rule(rng: random.Random, states: int) -> str:
    """Returns a random HROT rule, on any neighbourhood of the square grid that has no weights."""
    radius = rng.randint(1, 5)
    neighbourhood = rng.choice("MNC2BD+X*#HA3@")
    # No neighbourhood with a name is smaller than the tripod.
    most = 3 * radius
    if neighbourhood in "MNC2BDH":
        most = 2 * radius * (radius + 1)
    elif neighbourhood == "@":
        digits = radius * (radius + 1)
        mask = rng.randrange(1, 16**digits)
        neighbourhood += f"{mask:0{digits}x}"
        most = mask.bit_count()

    def counts(least: int) -> str:
        ranges = (range_counts(rng, least, most) for _ in range(rng.randint(1, 3)))
        return ",".join(f"{low}-{high}" for low, high in ranges)

    # Half of the rules keep a full neighbourhood alive, which changes what B0 means.
    survival = counts(0) + rng.choice(["", f",{most}"])
    return f"R{radius},C{states},S{survival},B{counts(1)},N{neighbourhood}"


def random_states(rng: random.Random) -> int:
    """Returns a number of states above two, which is more often small than large."""
    return rng.choice([3, 4, rng.randint(5, 17), rng.randint(18, 256)])


def with_states(rule: str, states: int) -> str:
    """Returns the Generations rule that has the births and survivals of a two-state `rule`."""
    if rule[-1] in "HV" and not rule.startswith("MAP"):
        return f"{rule[:-1]}/{states}{rule[-1]}"
    return f"{rule.replace('_', '/')}/{states}"


def states_of(rule: str) -> int:
    """Returns the number of states of a Generations, Larger than Life or HROT rule."""
    stated = re.search(r",C(\d+)," if rule.startswith("R") else r"/(\d+)[HV]?$", rule)
    assert stated is not None
    return max(2, int(stated[1]))


def with_b0(rule: str) -> str:
    """Returns `rule` with B0 added, so that empty space comes alive."""
    if rule.startswith("R"):
        return rule.replace(",B", ",B0,", 1)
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
    # The algorithm of bgolly that runs such a rule.
    algorithm: str = "HashLife"
    # The algorithm that runs it with B0 added, if one does.
    b0_algorithm: str | None = "QuickLife"
    grids: tuple[str, ...] = tuple(GRIDS)


def generations_over(family: Family) -> Family:
    """Returns the family of Generations rules whose births and survivals are of `family`."""

    def rule(rng: random.Random, grid: str) -> str:
        return with_states(family.rule(rng, grid), random_states(rng))

    return Family(rule, family.may_be_refused_on, "Generations", b0_algorithm=None)


def range_family(rule: Callable[[random.Random], str], has_b0: bool = False) -> Family:
    """Returns a family of rules that bgolly runs as Larger than Life."""
    algorithm = "Larger than Life"
    return Family(
        lambda rng, _: rule(rng), "", algorithm, algorithm if has_b0 else None, RANGE_GRIDS
    )


TWO_STATE_FAMILIES = {
    "totalistic": Family(lambda rng, _: counting_rule(rng, 8, "")),
    "hexagonal": Family(lambda rng, _: counting_rule(rng, 6, "H"), "KCS"),
    "von-neumann": Family(lambda rng, _: counting_rule(rng, 4, "V")),
    "hensel": Family(lambda rng, _: hensel_rule(rng)),
    "map": Family(lambda rng, _: map_rule(rng, MOORE, []), "KCS"),
    "map-mirrored": Family(lambda rng, grid: map_rule(rng, MOORE, mirrors_of(grid))),
    "map-hexagonal": Family(lambda rng, grid: map_rule(rng, HEXAGONAL, mirrors_of(grid)), "KCS"),
    "map-von-neumann": Family(lambda rng, grid: map_rule(rng, VON_NEUMANN, mirrors_of(grid))),
}
FAMILIES = {
    **TWO_STATE_FAMILIES,
    **{f"generations-{name}": generations_over(each) for name, each in TWO_STATE_FAMILIES.items()},
    "larger-than-life": range_family(larger_than_life_rule),
}
# Debian's bgolly 3.3 does not know these, so they are run only when they are asked for.
NEWER_FAMILIES = {
    "hrot": range_family(lambda rng: hrot_rule(rng, 2), has_b0=True),
    "hrot-generations": range_family(lambda rng: hrot_rule(rng, random_states(rng))),
}


def letters_of(state: int) -> str:
    """Returns how RLE spells a state, under a rule with more than two."""
    if state == 0:
        return "."
    prefix, letter = divmod(state - 1, 24)
    return ("", *"pqrstuvwxy")[prefix] + string.ascii_uppercase[letter]


def soup(rng: random.Random, rule: str, grid: str, states: int, generation: int = 0) -> str:
    """Returns an RLE soup that fills the grid, or 30 by 20 cells of an endless grid."""

    def cell() -> str:
        if states == 2:
            return rng.choice("bo")
        return letters_of(rng.choice([0, 0, 1, 1, rng.randrange(states)]))

    width, height = 30, 30 if grid.startswith("S") else 20
    rows = ("".join(cell() for _ in range(width)) for _ in range(height))
    suffix = "" if grid == PLANE else f":{grid}"
    header = f"#CXRLE Pos={-width // 2},{-height // 2} Gen={generation}\n"
    header += f"x = {width}, y = {height}"
    return f"{header}, rule = {rule}{suffix}\n" + "$\n".join(rows) + "!\n"


def read_rle(path: Path, corner: tuple[int, int] | None = None) -> tuple[str, Cells]:
    """Returns a file's rule without its grid, and its cells in Golly's coordinates.

    `corner` is the place of the pattern's top-left cell, for a file that does not tell it.
    """
    text = path.read_text()
    position = re.search(r"^#CXRLE.*Pos=(-?\d+),(-?\d+)", text, re.MULTILINE)
    header, *lines = (line for line in text.splitlines() if not line.startswith("#"))
    width, height = map(int, re.findall(r"\d+", header)[:2])
    rule, _, grid = header.partition("rule = ")[2].partition(":")
    unstated = corner or ((-(width // 2), -(height // 2)) if grid else (0, 0))
    left, y = (int(position[1]), int(position[2])) if position else unstated
    states = {"b": 0, "o": 1, **{letters_of(state): state for state in range(256)}}
    x = left
    cells: Cells = set()
    for digits, letters in re.findall(r"(\d*)([bo.$]|[p-y]?[A-X])", "".join(lines)):
        count = int(digits or 1)
        if letters == "$":
            x, y = left, y + count
            continue
        if states[letters] != 0:
            cells.update((x + step, y, states[letters]) for step in range(count))
        x += count
    return rule, cells


def run(*command: object, script: str | None = None) -> subprocess.CompletedProcess[str]:
    """Runs a command, with `script` as its input, and collects its output."""
    words = [str(word) for word in command]
    return subprocess.run(
        words, input=script, capture_output=True, text=True, timeout=600, check=False
    )


@dataclass(frozen=True)
class Case:
    """A pattern file for both programs to step."""

    pattern: Path
    # The algorithm that bgolly needs for the pattern's rule.
    algorithm: str
    generations: int
    # The generation that the file states.
    start: int = 0
    # Words of a message with which lifeband may refuse the pattern.
    refusal: str | None = None


def corner_in_golly(bgolly: str, case: Case) -> tuple[int, int] | None:
    """Returns the top-left corner of the box around the cells that bgolly ends with.

    The RLE that bgolly writes does not tell where the cells are, so a script steps them again and
    asks. On a bounded grid, a script's `step` advances only one generation.
    """
    script = f"load {case.pattern}\n" + "step 1\n" * case.generations + "edges\nquit\n"
    output = run(bgolly, "-a", case.algorithm, "--exec", "-", script=script).stdout
    box = re.search(r"Bounding box (-?\d+) (-?\d+)", output.replace(",", ""))
    return (int(box[1]), int(box[2])) if box else None


def are_spelled_alike(ours: str, theirs: str) -> bool:
    """Returns whether the two programs are meant to print a rule alike, given what each printed.

    Golly keeps the family that a rule was typed in, where lifeband may find a simpler one. lifeband
    keeps an HROT rule's C2 and NM, where Golly tidies them.
    """

    def notation(rule: str) -> str | None:
        if rule.startswith("R"):
            return "Larger than Life" if ".." in rule else None
        if rule.startswith("MAP"):
            return None
        return f"{rule.count('/')} slashes, {rule[-1] if rule[-1] in 'HV' else 'Moore'}"

    return notation(ours) is not None and notation(ours) == notation(theirs)


def compare(args: argparse.Namespace, case: Case) -> str:
    """Steps a pattern with both programs, and returns "equal", "refused" or what is wrong."""
    end = case.start + case.generations
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.rle"), Path(folder, "theirs.rle")
        stepped = run(args.lifeband, "step", case.pattern, "-n", case.generations, "-o", ours)
        if stepped.returncode != 0:
            is_expected = case.refusal is not None and case.refusal in stepped.stderr
            return "refused" if is_expected else stepped.stderr.strip()
        golly = run(
            args.bgolly, "-a", case.algorithm, "-q", "-q", "-m", end, "-o", theirs, case.pattern
        )
        if not theirs.exists():
            return f"bgolly failed: {golly.stdout}{golly.stderr}"
        our_rule, our_cells = read_rle(ours)
        their_rule, their_cells = read_rle(theirs, corner_in_golly(args.bgolly, case))
    if our_cells != their_cells:
        places = {(x, y) for x, y, _ in our_cells ^ their_cells}
        return f"{len(places)} cells differ at generation {end}"
    if our_rule != their_rule and are_spelled_alike(our_rule, their_rule):
        return f"the rule prints as {our_rule}, but in Golly as {their_rule}"
    return "equal"


def random_cases(args: argparse.Namespace) -> Iterator[tuple[str, str, str]]:
    """Compares soups under random rules, and yields the group, name and outcome of each case."""
    with tempfile.TemporaryDirectory() as folder:
        pattern = Path(folder, "soup.rle")
        for grid, name, number in itertools.product(args.grids, args.families, range(args.rules)):
            family = (FAMILIES | NEWER_FAMILIES)[name]
            if grid not in family.grids:
                continue
            rng = random.Random(f"{args.seed} {grid} {name} {number}")
            rule = family.rule(rng, grid)
            states = 2 if name in TWO_STATE_FAMILIES else states_of(rule)
            refusal = TWISTED[grid[0]] if grid[0] in family.may_be_refused_on else None
            generations = rng.choice([1, rng.randint(2, 30), rng.randint(31, 100)])
            if rule.startswith("R") and grid == PLANE:
                # Such a soup may grow by its range in every generation.
                generations = min(generations, 20)
            pattern.write_text(soup(rng, rule, grid, states))
            case = Case(pattern, family.algorithm, generations, refusal=refusal)
            yield grid, rule, compare(args, case)
            if family.b0_algorithm is not None:
                rule = with_b0(rule)
                start = rng.randint(0, 1)
                pattern.write_text(soup(rng, rule, grid, states, start))
                case = Case(pattern, family.b0_algorithm, generations, start, refusal)
                yield f"{grid} with B0", rule, compare(args, case)


def pattern_cases(args: argparse.Namespace) -> Iterator[tuple[str, str, str]]:
    """Compares Golly's own patterns, and yields the group, name and outcome of each case."""
    for name, algorithm in PATTERN_FOLDERS.items():
        folder = args.patterns / name
        patterns = sorted(path for path in folder.rglob("*") if path.suffix in (".rle", ".mcl"))
        if not patterns:
            sys.exit(f"{folder}: no patterns; install golly, or give --no-patterns")
        for pattern in patterns:
            yield name, pattern.name, compare(args, Case(pattern, algorithm, args.generations))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("lifeband", type=Path, help="the binary to check")
    add("--bgolly", default="bgolly", help="the bgolly to compare with")
    add("--grids", nargs="*", choices=GRIDS, default=GRIDS, metavar="GRID", help=" ".join(GRIDS))
    add("--families", nargs="+", choices=[*FAMILIES, *NEWER_FAMILIES], default=list(FAMILIES))
    add("--rules", type=int, default=5, help="random rules of each family on each grid")
    add("--seed", type=int, default=0)
    add("--patterns", type=Path, default=Path("/usr/share/golly/Patterns"))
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
