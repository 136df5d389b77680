"""Plants single faults in the designs of subjects.toml, and keeps those that a short hunt confirms.

Each goes to a folder OUT/HALF/DESIGN-NNN, which `suspects` can measure. It has the sources, cairn.toml,
fault.json, the fix.patch that takes the fault out again, and the confirmed hunt.
Hunts count time in steps, so the same seed and the same cairn give the same faults on any machine.
"""

import argparse
import difflib
import json
import os
import random
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from faults import KINDS, WIDTH, Fault
from subjects import HALVES, Subject, subjects

FAILS, ERROR = 1, 2
# A failure this soon after reset is shallow, and at most a third of a design's faults may be.
SHALLOW_CYCLES = 3
TRIES_FOR_EACH_FAULT = 6
# The design with no fault is hunted this many times as long as each fault.
CLEAN_BUDGET_FACTOR = 5


@dataclass(frozen=True)
class Hunter:
    cairn: Path

    def hunt(self, project: Path, out: Path, budget: float, *flags: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.cairn), "hunt", "cairn.toml", "--out", str(out), "--budget", str(budget)]
        command += ["--jobs", "1", "--necessity", "0", "--endpoint", "none", *flags]
        steps = os.environ | {"CAIRN_CLOCK": "steps"}
        return subprocess.run(command, cwd=project, env=steps, capture_output=True, text=True, check=False)

    def require_clean(self, subject: Subject, clean: Path, budget: float, *flags: str) -> int:
        """Returns the number of warnings."""
        with tempfile.TemporaryDirectory() as scratch:
            ended = self.hunt(clean, Path(scratch) / "hunt", budget, "--json", *flags)
        if ended.returncode not in (0, 3):
            raise SystemExit(f"{subject.name} fails with no fault planted:\n{ended.stderr}{ended.stdout}")
        return len(json.loads(ended.stdout)["warnings"])

    def outcome(self, subject: Subject, fault: Fault, case: Path, warnings: int, past: int = 0) -> str:
        """A failure within `past` cycles of the start counts as shallow too."""
        code = self.hunt(case, case / "hunt", subject.budget).returncode
        if code != FAILS:
            return "refused" if code == ERROR else "survived"
        result = json.loads((case / "hunt" / "result.json").read_text())
        if result["verdict"] != "failure-confirmed":
            return "survived"
        # A warning gives a fault away. That it cuts bits off is the point of a narrow declaration, though.
        if fault.kind != WIDTH and len(result["warnings"]) > warnings:
            return "refused"
        shallow = max(past, result["resets"][0]["cycles"] + SHALLOW_CYCLES)
        return "shallow" if result["cycles"] <= shallow else "deep"


class Draw:
    """Draws faults evenly over kinds and then over lines, and keeps at most one on a line."""

    def __init__(self, faults: list[tuple[str, Fault]], seed: str) -> None:
        self.left, self.random = faults, random.Random(seed)
        # A kind that is often tried in vain is drawn less, so that it does not use up the tries.
        self.load = {kind: self.random.random() for kind in KINDS}

    def next(self) -> tuple[str, Fault]:
        kind = min(sorted({fault.kind for _, fault in self.left}), key=self.load.__getitem__)
        self.load[kind] += 1
        fitting = [(file, fault) for file, fault in self.left if fault.kind == kind]
        line = self.random.choice(sorted({(file, fault.lines[0]) for file, fault in fitting}))
        drawn = self.random.choice([it for it in fitting if (it[0], it[1].lines[0]) == line])
        self.left.remove(drawn)
        return drawn

    def keep(self, file: str, fault: Fault) -> None:
        self.load[fault.kind] += 4
        self.left = [it for it in self.left if (it[0], it[1].lines[0]) != (file, fault.lines[0])]


def write_case(subject: Subject, clean: Path, file: str, fault: Fault, case: Path) -> None:
    shutil.copytree(clean, case)
    source = (clean / file).read_text()
    planted = fault.planted_in(source)
    (case / file).write_text(planted)
    before, after = source.splitlines(keepends=True), planted.splitlines(keepends=True)
    (case / "fix.patch").write_text("".join(difflib.unified_diff(after, before, f"a/{file}", f"b/{file}")))
    description = {
        "design": subject.name,
        "origin": subject.origin,
        "half": subject.half,
        "kind": fault.kind,
        "lines": [f"{file}:{line}" for line in fault.lines],
        "original": before[fault.lines[0] - 1].strip(),
        "mutated": after[fault.lines[0] - 1].strip(),
    }
    (case / "fault.json").write_text(json.dumps(description, indent=2) + "\n")


def plant(subject: Subject, clean: Path, hunter: Hunter | None, options: argparse.Namespace) -> Counter[str]:
    """Returns how many faults had each outcome."""
    wanted, outcomes = options.count or subject.wanted, Counter[str]()
    draw = Draw(subject.faults(clean), f"{options.seed} {subject.name}")
    warnings = hunter.require_clean(subject, clean, CLEAN_BUDGET_FACTOR * subject.budget) if hunter else 0
    while draw.left and outcomes["kept"] < wanted and outcomes["tried"] < TRIES_FOR_EACH_FAULT * wanted:
        file, fault = draw.next()
        case = options.out.resolve() / subject.half / f"{subject.name}-{outcomes['kept']:03}"
        write_case(subject, clean, file, fault, case)
        outcome = hunter.outcome(subject, fault, case, warnings) if hunter else "unconfirmed"
        outcomes.update(["tried", outcome])
        if outcome in ("refused", "survived") or (
            outcome == "shallow" and outcomes[outcome] > -(-wanted // 3)
        ):
            shutil.rmtree(case)
            continue
        if hunter:
            hunter.require_clean(subject, clean, 0.01, "--like", str(case / "hunt"))
        outcomes["kept"] += 1
        draw.keep(file, fault)
    return outcomes


def arguments() -> tuple[argparse.Namespace, list[Subject]]:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path, help="the folder for the cases")
    parser.add_argument("--cairn", type=Path, help="the program")
    parser.add_argument("--packages", type=Path, help="a folder in which to install the RTL from PyPI")
    parser.add_argument(
        "--fixtures", action="store_true", help="plant in the fixtures alone, with no download"
    )
    parser.add_argument("--half", choices=HALVES, help="plant in this half alone")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns for the designs")
    parser.add_argument("--count", type=int, help="faults for each design, in place of the table's number")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unconfirmed", action="store_true", help="keep every fault, and hunt none")
    options = parser.parse_args()
    chosen = [
        it
        for it in subjects()
        if it.wanted and options.half in (None, it.half) and not (options.fixtures and it.row)
        if any(fnmatch(it.name, pattern) for pattern in options.only)
    ]
    if not chosen:
        parser.error("no design in subjects.toml fits")
    if not options.cairn and not options.unconfirmed:
        parser.error("give --cairn, or --unconfirmed")
    if not options.packages and any(it.row for it in chosen):
        parser.error("give --packages, or --fixtures")
    if taken := [case for it in chosen for case in options.out.glob(f"{it.half}/{it.name}-*")]:
        parser.error(f"{taken[0]} exists already")
    return options, chosen


def main() -> None:
    options, chosen = arguments()
    hunter = None if options.unconfirmed else Hunter(options.cairn.resolve())
    for subject in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            clean = Path(scratch) / subject.name
            subject.write(clean, options.packages)
            outcomes = plant(subject, clean, hunter, options)
        print(f"{subject.name}: {', '.join(f'{n} {it}' for it, n in sorted(outcomes.items()))}", flush=True)


if __name__ == "__main__":
    main()
