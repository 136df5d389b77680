"""Measures how well cairn points at the faulty line, on folders of prepared cases.

A case is a folder, at any depth, such as `plant` writes. It has these:
  cairn.toml  the project, with its sources beside it
  fault.json  `design`, and `lines` such as ["fifo.sv:23"]; optionally `kind`, `half` and `origin`
  fix.patch   the true fix, for --fix
  hunt        a confirmed hunt, for any --ask but `hunt`

--ask chooses where the suspects come from:
  hunt    a fresh hunt
  replay  a hunt that starts by replaying the stored hunt's stimulus
  why     `cairn why` on the stored hunt; the time is that of the whole command
  stored  the stored hunt's result.json
"""

import argparse
import json
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from statistics import median
from typing import Any

import tables
import verilog
from subjects import apply_patch

GROUPINGS = ("design", "kind", "origin", "half")
# An explanation may take this many seconds, or half of the search's time if that is more.
ALLOWED_SECONDS = 3


@dataclass
class Result:
    name: str
    fault: dict[str, Any]
    is_found: bool = False
    # Ranks count from 1, and are None if there is no such suspect or patch.
    rank: int | None = None
    searching: float | None = None
    explaining: float | None = None
    survives: bool = False
    true_fix_rank: int | None = None
    fixing: float | None = None


@dataclass(frozen=True)
class Bench:
    options: argparse.Namespace

    def cairn(self, folder: Path, *arguments: str) -> str:
        command = [str(self.options.cairn.resolve()), *arguments, "--json"]
        ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if ended.returncode not in (0, 1, 3) or not ended.stdout:
            raise SystemExit(f"cairn {arguments[0]} failed on {folder.name}:\n{ended.stderr}")
        return ended.stdout

    def measure(self, case: Path) -> Result:
        result = Result(case.name, json.loads((case / "fault.json").read_text()))
        with tempfile.TemporaryDirectory() as scratch:
            copy = (self.options.keep or Path(scratch)) / case.name
            is_fresh = self.options.ask in ("hunt", "replay")
            shutil.copytree(case, copy, ignore=shutil.ignore_patterns("hunt") if is_fresh else None)
            if is_fresh:
                self.hunt(case, copy)
            hunt = json.loads((copy / "hunt" / "result.json").read_text())
            result.is_found = hunt["verdict"] == "failure-confirmed"
            if result.is_found:
                self.explain(copy, hunt, result)
            if result.is_found and self.options.fix:
                self.fix(copy, result)
        return result

    def analyser(self) -> list[str]:
        return ["--analyser", str(self.options.analyser.resolve())] if self.options.analyser else []

    def hunt(self, case: Path, copy: Path) -> None:
        flags = ["--budget", str(self.options.budget), "--seed", str(self.options.seed), *self.analyser()]
        flags += ["--jobs", str(self.options.jobs)] if self.options.jobs else []
        flags += ["--like", str(case.resolve() / "hunt")] if self.options.ask == "replay" else []
        self.cairn(copy, "hunt", "cairn.toml", "--out", "hunt", *flags)

    def explain(self, copy: Path, hunt: dict[str, Any], result: Result) -> None:
        explanations = hunt["explanations"]
        if self.options.ask == "why":
            began = time.perf_counter()
            explanations = [json.loads(self.cairn(copy, "why", "hunt", *self.analyser()))]
            result.explaining = time.perf_counter() - began
        elif self.options.ask != "stored":
            events = [json.loads(line) for line in self.cairn(copy, "log", "hunt").splitlines()]
            result.searching, result.explaining = phases(events)
        places = [suspect["at"] for explanation in explanations for suspect in explanation["suspects"]]
        result.rank = first([at and f"{at['file']}:{at['line']}" in result.fault["lines"] for at in places])

    def fix(self, copy: Path, result: Result) -> None:
        began = time.perf_counter()
        offered = json.loads(self.cairn(copy, "fix", "hunt", "--budget", str(self.options.fix_budget)))
        result.fixing = time.perf_counter() - began
        surviving = [patch["diff"] for patch in offered["patches"] if patch["survives"]]
        fixed = patched_tokens(copy, (copy / "fix.patch").read_text())
        result.survives = bool(surviving)
        result.true_fix_rank = first([patched_tokens(copy, diff) == fixed for diff in surviving])


def first(hits: list[bool]) -> int | None:
    return next((rank for rank, is_hit in enumerate(hits, 1) if is_hit), None)


def phases(events: list[dict[str, Any]]) -> tuple[float, float]:
    """The seconds until the failure is confirmed, and from then until it is explained."""
    confirmed = min(it["time_ms"] for it in events if it["kind"] == "failure-confirmed")
    explained = max((it["time_ms"] for it in events if it["kind"] == "failure-explained"), default=confirmed)
    return (confirmed - events[0]["time_ms"]) / 1e3, (explained - confirmed) / 1e3


def patched_tokens(case: Path, patch: str) -> dict[Path, list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(case, Path(scratch) / "case", ignore=shutil.ignore_patterns("hunt"))
        apply_patch(copy, patch)
        return {
            file.relative_to(copy): [token.text for token in verilog.tokens(file.read_text("latin-1"))]
            for file in copy.rglob("*")
            if file.is_file()
        }


Column = Callable[[list[Result]], str]


def share(holds: Callable[[Result], object]) -> Column:
    def cell(some: list[Result]) -> str:
        count = sum(bool(holds(it)) for it in some)
        return f"{count} ({count / len(some):.0%})"

    return cell


def times(of: Callable[[Result], float | None]) -> Column:
    def cell(some: list[Result]) -> str:
        known = [seconds for it in some if (seconds := of(it)) is not None]
        return f"{tables.seconds(median(known))}, {tables.seconds(max(known))}" if known else ""

    return cell


def is_slow(result: Result) -> bool:
    return (result.explaining or 0) > max(ALLOWED_SECONDS, (result.searching or 0) / 2)


def columns(options: argparse.Namespace) -> dict[str, Column]:
    """Shares are of all cases, so a failure that is not found counts as a miss."""
    found: dict[str, Column] = {
        "Cases": lambda some: str(len(some)),
        "Found": lambda some: str(sum(it.is_found for it in some)),
        "First": share(lambda it: it.rank == 1),
        "First three": share(lambda it: it.rank and it.rank <= 3),
        "Listed": share(lambda it: it.rank),
    }
    if options.ask == "hunt":
        found["Search, s (median, most)"] = times(lambda it: it.searching)
    if options.ask != "stored":
        found["Explaining, s"] = times(lambda it: it.explaining)
        found["Too slow"] = share(is_slow)
    if options.fix:
        found["A patch survives"] = share(lambda it: it.survives)
        found["True fix first"] = share(lambda it: it.true_fix_rank == 1)
        found["True fix offered"] = share(lambda it: it.true_fix_rank)
        found["Fixing, s"] = times(lambda it: it.fixing)
    return found


def report(results: list[Result], options: argparse.Namespace) -> str:
    shown = columns(options)

    def table(title: str, groups: dict[str, list[Result]]) -> str:
        rows = [[label, *(cell(some) for cell in shown.values())] for label, some in groups.items()]
        return tables.table([title, *shown], rows)

    parts = []
    for key in options.by:
        if labels := sorted({it.fault[key] for it in results if key in it.fault}):
            groups = {label: [it for it in results if it.fault.get(key) == label] for label in labels}
            parts.append(table(key.capitalize(), groups))
    if options.each:
        rows = [[it.name, " ".join(it.fault["lines"]), str(it.rank or "none")] for it in results]
        parts.append(tables.table(["Case", "Faulty lines", "Rank"], rows))
    return "\n".join([*parts, table("", {"All": results})])


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+", help="folders of cases")
    parser.add_argument("--cairn", type=Path, required=True, help="the program")
    parser.add_argument("--ask", choices=("hunt", "replay", "why", "stored"), default="hunt")
    parser.add_argument("--analyser", type=Path, help="a .wasm file to explain with")
    parser.add_argument("--budget", type=float, default=60, help="seconds for each hunt")
    parser.add_argument("--jobs", type=int, help="searches at once in each hunt")
    parser.add_argument("--fix", action="store_true", help="run `cairn fix` too")
    parser.add_argument("--fix-budget", type=float, default=60, help="seconds for each `cairn fix`")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns for designs or cases")
    parser.add_argument("--sample", type=int, help="measure this many cases, drawn with the seed")
    parser.add_argument("--seed", type=int, default=0, help="of the sample and the hunts")
    parser.add_argument("--parallel", type=int, default=1, help="cases at once")
    parser.add_argument("--by", nargs="*", choices=GROUPINGS, default=GROUPINGS, help="the tables to print")
    parser.add_argument("--each", action="store_true", help="list the rank of each case")
    parser.add_argument(
        "--keep", type=Path, help="a new folder in which to keep the cases with their new hunts"
    )
    return parser


def main() -> None:
    parser = arguments()
    options = parser.parse_args()
    cases = [
        file.parent
        for folder in options.folders
        for file in sorted(folder.rglob("fault.json"))
        for names in [(file.parent.name, json.loads(file.read_text())["design"])]
        if any(fnmatch(name, pattern) for name in names for pattern in options.only)
    ]
    if not cases:
        parser.error("no folder with a fault.json fits")
    if options.ask != "hunt" and (bare := [it for it in cases if not (it / "hunt" / "result.json").exists()]):
        parser.error(f"{bare[0]} has no stored hunt")
    if options.sample:
        cases = sorted(random.Random(options.seed).sample(cases, min(options.sample, len(cases))))
    with ThreadPoolExecutor(options.parallel) as pool:
        print(report(list(pool.map(Bench(options).measure, cases)), options))


if __name__ == "__main__":
    main()
