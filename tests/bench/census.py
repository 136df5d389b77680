"""Runs `cairn targets` on each set-up in a folder, and prints how many load and what blocks the rest.

A set-up is a file SOURCE/NAME.toml with these keys:
  folder      where the command runs, relative to that file
  args        the arguments of `cairn targets`
  env         optional: a table of environment variables
  incomplete  optional: what the project itself lacks, which takes the set-up out of the count
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
import tomllib
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import tables

WHOLE, PARTLY, REFUSED, CRASHED, INCOMPLETE = OUTCOMES = (
    "whole",
    "partly",
    "refused",
    "crashed",
    "incomplete",
)
TIMED_OUT = 124


@dataclass
class Result:
    source: str
    name: str
    outcome: str
    blocker: str
    seconds: float
    megabytes: int


def judge(code: int, stdout: str, stderr: str) -> tuple[str, str]:
    """The outcome of one run, and the first thing that keeps it from loading whole."""
    if code == TIMED_OUT:
        return REFUSED, "over the time limit"
    if code != 0:
        return REFUSED if code == 2 and "panicked" not in stderr else CRASHED, " ".join(stderr.split())
    left_out = [it for it in json.loads(stdout)["omissions"] if not is_expected(it)]
    if not left_out:
        return WHOLE, ""
    return PARTLY, f"{len(left_out)} left out, such as {left_out[0]['name']}: {left_out[0]['why']}"


def is_expected(omission: dict[str, str]) -> bool:
    """Whether a check is left out as unbounded liveness, or because the project's script asks for that."""
    return "--liveness-bound" in omission["why"] or "the script" in omission["why"]


def load(file: Path, cairn: Path, limit: int, logs: Path) -> Result:
    setup = tomllib.loads(file.read_text())
    source, name = file.parent.name, file.stem
    stdout, stderr = (logs / f"{source}-{name}.{kind}" for kind in ("json", "txt"))
    command = ["timeout", str(limit), str(cairn), "targets", "--json", *setup["args"]]
    folder, environment = file.parent / setup["folder"], os.environ | setup.get("env", {})
    began = time.perf_counter()
    with stdout.open("w") as out, stderr.open("w") as errors:
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - began
    outcome, blocker = judge(os.waitstatus_to_exitcode(status), stdout.read_text(), stderr.read_text())
    if "incomplete" in setup and outcome != CRASHED:
        outcome, blocker = INCOMPLETE, setup["incomplete"]
    return Result(source, name, outcome, blocker, seconds, usage.ru_maxrss // 1024)


def report(results: list[Result]) -> str:
    def counts(label: str, some: list[Result]) -> list[str]:
        count = Counter(it.outcome for it in some)
        return [label, str(len(some)), *(str(count[outcome]) for outcome in OUTCOMES)]

    sources = sorted({it.source for it in results})
    rows = [counts(source, [it for it in results if it.source == source]) for source in sources]
    complete = [it for it in results if it.outcome != INCOMPLETE]
    whole = sum(it.outcome == WHOLE for it in complete)
    slowest = sorted(complete, key=lambda it: -it.seconds)[:5]
    parts = [
        tables.table(["Source", "Set-ups", *map(str.capitalize, OUTCOMES)], [*rows, counts("All", results)]),
        f"{whole} of the {len(complete)} complete set-ups load whole.",
        "\n".join(
            f"- {it.source}/{it.name}, {it.outcome}: {it.blocker:.300}" for it in results if it.blocker
        ),
        tables.table(
            ["Slowest", "Seconds", "MB"],
            [[f"{it.source}/{it.name}", f"{it.seconds:.1f}", str(it.megabytes)] for it in slowest],
        ),
    ]
    return "\n\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="the folder of set-ups")
    parser.add_argument("--cairn", type=Path, required=True, help="the program")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns for SOURCE/NAME")
    parser.add_argument("--limit", type=int, default=120, help="seconds for each set-up")
    parser.add_argument("--logs", type=Path, help="a folder in which to keep what cairn prints")
    options = parser.parse_args()
    files = [
        file
        for file in sorted(options.folder.glob("*/*.toml"))
        if any(fnmatch(f"{file.parent.name}/{file.stem}", pattern) for pattern in options.only)
    ]
    if not files:
        parser.error(f"no set-up SOURCE/NAME.toml is in {options.folder}")
    with tempfile.TemporaryDirectory() as scratch:
        logs = options.logs or Path(scratch)
        logs.mkdir(parents=True, exist_ok=True)
        print(report([load(file, options.cairn.resolve(), options.limit, logs) for file in files]))


if __name__ == "__main__":
    main()
