#!/usr/bin/env -S python3 -B
"""Measures cairn's proofs beside other tools, one input after another in one run.

`models` takes a CSV whose column `file` names BTOR2 models beside it. Each has an AIGER twin where the competition keeps
it: with `aig` in place of `btor2/bv`. The peers are native ABC, with `dprove` and `pdr` on a core each, and rIC3.
`tasks` takes SymbiYosys files, each as FILE:TASK, and the peer is SymbiYosys.
"""

import argparse
import contextlib
import json
import math
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cases

# Without these, ABC takes unknown initial values for zero and ignores the assumptions.
ABC_SET_UP = "logic; undc; strash; zero; fold"
ABC_VERDICT = re.compile(
    r"Property proved|Networks are equivalent|asserted in frame|NOT EQUIVALENT|UNSATISFIABLE"
)
RIC3_VERDICTS = (10, 20)
GRACE_SECONDS = 60

Times = dict[str, float | None]


def race(
    commands: list[list[str]], limit: float, is_settled: Callable[[int, str], bool], cwd: Path | None = None
) -> float | None:
    """The seconds until the first of some programs, run side by side, has a verdict."""
    with tempfile.TemporaryDirectory() as name:
        began, running = time.perf_counter(), []
        for number, command in enumerate(commands):
            log = Path(name, f"{number}.log")
            with log.open("w") as file:
                running.append(
                    (
                        subprocess.Popen(
                            command, cwd=cwd or name, stdout=file, stderr=file, start_new_session=True
                        ),
                        log,
                    )
                )
        try:
            while running and time.perf_counter() - began < limit:
                time.sleep(0.002)
                for process, log in [it for it in running if it[0].poll() is not None]:
                    running.remove((process, log))
                    if is_settled(process.returncode, log.read_text()):
                        return time.perf_counter() - began
            return None
        finally:
            for process, _ in running:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def cairn(options: argparse.Namespace, arguments: list[str], wanted: str) -> float | None:
    with tempfile.TemporaryDirectory() as name:
        out = Path(name, "out")
        command = [str(options.cairn), "hunt", *arguments, "--out", str(out), "--budget", str(options.limit)]
        seconds = race([command], options.limit + GRACE_SECONDS, lambda code, _: code in (0, 1))
        if (
            seconds is not None
            and (verdict := json.loads((out / "result.json").read_text())["verdict"]) != wanted
        ):
            raise SystemExit(f"cairn gives {verdict} for {arguments[0]}")
        return seconds if seconds is not None and seconds <= options.limit else None


def model(options: argparse.Namespace, path: Path, is_safe: bool) -> Times:
    twin = Path(str(path).replace("/btor2/bv/", "/aig/")).with_suffix(".aig")
    if not twin.is_file():
        raise SystemExit(f"{twin} is missing")
    abc = [["yosys-abc", "-c", f'read "{twin}"; {ABC_SET_UP}; {engine}'] for engine in ("dprove", "pdr")]
    times = {"cairn": cairn(options, [str(path)], "proved" if is_safe else "failure-confirmed")}
    times["ABC"] = race(abc, options.limit, lambda _, output: bool(ABC_VERDICT.search(output)))
    if options.ric3:
        command = [str(options.ric3.resolve()), "--engine", "ic3", str(twin)]
        times["rIC3"] = race([command], options.limit, lambda code, _: code in RIC3_VERDICTS)
    return times


def task(options: argparse.Namespace, path: Path, name: str) -> Times:
    with tempfile.TemporaryDirectory() as folder:
        command = ["sby", "-d", f"{folder}/work", path.name, name]
        peer = race([command], options.limit, lambda code, _: code == 0, path.parent)
    return {
        "cairn": cairn(options, [str(path), "--task", name, "--run-pycode"], "proved"),
        "SymbiYosys": peer,
    }


def summarise(rows: list[Times]) -> None:
    ours = [row["cairn"] for row in rows]
    print(f"\ncairn settles {sum(it is not None for it in ours)} of {len(rows)}.")
    for peer in list(rows[0])[1:]:
        pairs = [
            (own, theirs) for own, row in zip(ours, rows, strict=True) if (theirs := row[peer]) is not None
        ]
        ratios = [math.log(own / theirs) for own, theirs in pairs if own is not None]
        mean = math.exp(sum(ratios) / len(ratios)) if ratios else math.nan
        missed = len(pairs) - len(ratios)
        print(
            f"{peer} settles {len(pairs)}, of which cairn misses {missed}. On the others cairn takes {mean:.2f} times as long."
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["models", "tasks"])
    parser.add_argument("inputs", nargs="+", metavar="INPUT")
    parser.add_argument("--cairn", type=Path, default=cases.FIXTURES.parent / "target" / "release" / "cairn")
    parser.add_argument("--ric3", type=Path, help="the program rIC3, which is otherwise left out")
    parser.add_argument("--limit", type=float, default=10, help="seconds for each tool (default: 10)")
    options = parser.parse_args()
    options.cairn = options.cairn.resolve()
    # The first hunt on a machine fetches and compiles Yosys.
    subprocess.run([options.cairn, "tools"], stdout=subprocess.DEVNULL, check=False)
    rows: list[Times] = []

    def note(name: str, times: Times) -> None:
        if not rows:
            print(f"| Input | {' | '.join(times)} |\n|{' --- |' * (len(times) + 1)}")
        cells = ("open" if it is None else f"{it:.2f}" for it in times.values())
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
        rows.append(times)

    for given in options.inputs:
        if options.what == "tasks":
            file, _, name = given.rpartition(":")
            note(f"{Path(file).stem} {name}", task(options, Path(file).resolve(), name))
            continue
        for row in cases.rows(Path(given)):
            path = Path(given).resolve().parent / row["file"]
            note(path.stem, model(options, path, row["verdict"] == "safe"))
    summarise(rows)


if __name__ == "__main__":
    main()
