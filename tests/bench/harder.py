"""The harder benchmark: failures that no search finds without waypoints.

A case is a folder HALF/DESIGN-NAME with a cairn.toml. `plant` makes some, and a prepared project may be put beside them.
`screen` lets each plain search try each case, and keeps the outcomes in the case's screen.json.
`measure` hunts in the cases that every plain search has missed.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from math import isinf
from pathlib import Path

from plant import CLEAN_BUDGET_FACTOR, Draw, Hunter, write_case
from subjects import Subject, subjects
from tables import table
from tools import was_guided

UNPLANNED = ["--proposer", "none", "--analyser", "none"]
EXPLORER = ["--backend", "explore", *UNPLANNED]
# With these off, the explorer has only its soaks: ever longer random runs from reset.
NOT_RANDOM = ("scouts", "retrace", "pump", "streaks", "probes", "waits")
SOAKS_ALONE = [f"--set=explore.{it}=off" for it in NOT_RANDOM]
# The likeliest to find a failure comes first, since that ends a case's screening.
PLAIN = {
    "exploration": EXPLORER,
    "random": [*EXPLORER, *SOAKS_ALONE],
    "bounded": ["--baseline"],
}
ARMS = {"default": [], "unplanned": ["--proposer", "none"]}
SCREEN_SECONDS = 30
TRIES_FOR_EACH_FAULT = 25


@dataclass(frozen=True)
class Hunt:
    # The wall time of the whole command, or infinity for a miss.
    seconds: float
    is_guided: bool


def hunt(cairn: Path, case: Path, budget: float, *flags: str) -> Hunt:
    with tempfile.TemporaryDirectory() as scratch:
        command = [str(cairn), "hunt", str(case / "cairn.toml"), "--out", f"{scratch}/hunt", "--json"]
        began = time.monotonic()
        command += ["--budget", str(budget), "--endpoint", "none", *flags]
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.monotonic() - began
    if ended.returncode not in (0, 1, 3):
        raise SystemExit(f"{case}: {ended.stderr}")
    result = json.loads(ended.stdout)
    return Hunt(seconds if result["verdict"] == "failure-confirmed" else float("inf"), was_guided(result))


def plant(subject: Subject, hunter: Hunter, options: argparse.Namespace) -> int:
    """Keeps faults that a short hunt confirms at the harness's own size, and writes them out at the larger one."""
    harder, kept = (subject.row or {})["harder"], 0
    subject = replace(subject, half=harder.get("half", subject.half))
    with tempfile.TemporaryDirectory() as scratch:
        clean = Path(scratch) / subject.name
        subject.write(clean, options.packages)
        draw = Draw(subject.faults(clean), f"harder {options.seed} {subject.name}")
        warnings = hunter.require_clean(subject, clean, CLEAN_BUDGET_FACTOR * subject.budget)
        for _ in range(TRIES_FOR_EACH_FAULT * harder["faults"]):
            if kept == harder["faults"] or not draw.left:
                break
            file, fault = draw.next()
            case = options.out.resolve() / subject.half / f"{subject.name}-{kept:03}"
            write_case(subject, clean, file, fault, case)
            if hunter.outcome(subject, fault, case, warnings, harder.get("past", 0)) != "deep":
                shutil.rmtree(case)
                continue
            hunter.require_clean(subject, clean, 0.01, "--like", str(case / "hunt"))
            shutil.rmtree(case / "hunt")
            with (case / "cairn.toml").open("a") as project:
                project.write(f"parameters = {{ {harder['parameter']} = {harder['value']} }}\n")
            draw.keep(file, fault)
            kept += 1
    return kept


def screened(case: Path) -> dict[str, bool]:
    """Whether each plain search that has tried the case found its failure."""
    file = case / "screen.json"
    return json.loads(file.read_text()) if file.exists() else {}


def screen(case: Path, options: argparse.Namespace) -> dict[str, bool]:
    found = screened(case)
    for search in options.searches:
        if search not in found and not any(found.values()):
            ended = hunt(options.cairn, case, SCREEN_SECONDS, "--jobs", "1", *PLAIN[search])
            found[search] = not isinf(ended.seconds)
            (case / "screen.json").write_text(json.dumps(found) + "\n")
    return found


def measure(options: argparse.Namespace) -> str:
    cases = [case for case in options.cases if screened(case) == dict.fromkeys(PLAIN, False)]
    rows, totals = [], {arm: [0, 0] for arm in options.arms}
    for case in cases:
        rows.append([f"`{case.name}`"])
        for arm, total in totals.items():
            flags = [*ARMS[arm], "--jobs", str(options.jobs), "--seed"]
            hunts: list[Hunt] = []
            # Once most seeds have missed, the rest cannot change the median.
            while len(hunts) < options.seeds and 2 * sum(isinf(it.seconds) for it in hunts) <= options.seeds:
                hunts.append(hunt(options.cairn, case, options.budget, *flags, str(len(hunts) + 1)))
                print(f"{case.name}, {arm}, seed {len(hunts)}: {hunts[-1]}", file=sys.stderr)
            seconds = statistics.median_high(it.seconds for it in hunts)
            found = [it for it in hunts if it.seconds <= options.budget]
            is_found = seconds <= options.budget
            is_guided = is_found and 2 * sum(it.is_guided for it in found) > len(found)
            total[:] = total[0] + is_found, total[1] + is_guided
            rows[-1].append(f"{seconds:.1f}{', guided' * is_guided}" if is_found else "missed")
    rows.append([f"Of {len(cases)}", *(f"{found}, {guided} guided" for found, guided in totals.values())])
    return table(["Case", *(f"{arm}, s" for arm in totals)], rows)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cairn", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--packages", type=Path, required=True, help=argparse.SUPPRESS)
    commands = parser.add_subparsers(dest="command", required=True)
    planting, screening, measuring = (commands.add_parser(it) for it in ("plant", "screen", "measure"))
    planting.add_argument("out", type=Path, help="the folder for the cases")
    designs = [it.name for it in subjects() if "harder" in (it.row or {})]
    planting.add_argument("--only", nargs="+", choices=designs, default=designs)
    planting.add_argument("--seed", type=int, default=0)
    for command in (screening, measuring):
        command.add_argument("cases", type=Path, nargs="+")
    screening.add_argument("--searches", nargs="+", choices=list(PLAIN), default=list(PLAIN))
    measuring.add_argument("--arms", nargs="+", choices=list(ARMS), default=list(ARMS))
    measuring.add_argument("--seeds", type=int, default=5)
    measuring.add_argument("--budget", type=float, default=60)
    measuring.add_argument("--jobs", type=int, default=2)
    return parser.parse_args()


def main() -> None:
    options = arguments()
    if options.command == "plant":
        for subject in (it for it in subjects() if it.name in options.only):
            print(f"{subject.name}: {plant(subject, Hunter(options.cairn.resolve()), options)}", flush=True)
    elif options.command == "screen":
        for case in options.cases:
            finders = [search for search, found in screen(case, options).items() if found]
            print(f"{case.name}: {f'found by {finders[0]}' if finders else 'missed'}", flush=True)
    else:
        print(measure(options))


if __name__ == "__main__":
    main()
