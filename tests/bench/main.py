"""Measures cairn and its peers, and writes `results.md` and `results.svg`.

Each run is kept in `runs.jsonl`, so an interrupted benchmark goes on where it was. The results have the latest
of each, less those of another build of cairn.
"""

import argparse
import hashlib
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

import ablation
import audit
import cases
import overhead
import parts
import plot
import tables
from tools import ONE_CORE, PEERS, RIC3_ENGINES, Programs, Run

TOOLS = ("cairn", "baseline", *PEERS, "one-core", "parts", "ablation", "profile", "audit")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--out", type=Path, default=Path("cairn-bench"), help="the folder for the results")
    parser.add_argument("--models", type=Path, help="a folder of BTOR2 models with an index.csv")
    parser.add_argument(
        "--projects", type=Path, help="a folder of projects with a bug, each with a cairn.toml or a .sby file"
    )
    parser.add_argument("--ric3", type=Path, help="the rIC3 program, for the tools ric3 and portfolio")
    parser.add_argument(
        "--tools",
        nargs="+",
        choices=TOOLS,
        default=["cairn", "baseline", *PEERS],
        help="default: all but the last five",
    )
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these groups and inputs alone")
    parser.add_argument("--seeds", type=int, default=10, help="for cairn; the others run once (default: 10)")
    parser.add_argument(
        "--limit", type=float, default=600, help="seconds for an input with a bug (default: 600)"
    )
    parser.add_argument("--safe-limit", type=float, default=10, help="seconds for one without (default: 10)")
    return parser.parse_args()


def wanted(options: argparse.Namespace, case: cases.Case) -> list[Run]:
    seeds = range(1, 1 + options.seeds)
    if not case.has_bug:
        return [Run("cairn", case.name, case.group, 1, options.safe_limit)] * ("cairn" in options.tools)
    runs = [("cairn", seed) for seed in seeds if "cairn" in options.tools]
    runs += [(ONE_CORE, seed) for seed in seeds if "one-core" in options.tools]
    if case.group in cases.COMPARED:
        runs += [
            (tool, 0)
            for tool in ("baseline", *PEERS)
            if tool in options.tools and (tool not in RIC3_ENGINES or options.ric3)
        ]
    if "ablation" in options.tools:
        runs += [(tool, seed) for tool in ablation.tools(case) for seed in seeds]
    return [Run(tool, case.name, case.group, seed, options.limit) for tool, seed in dict.fromkeys(runs)]


def main() -> None:
    options = arguments()
    programs = Programs(options.programs.resolve(), options.ric3 and options.ric3.resolve())
    everything = cases.designs() + (cases.models(options.models.resolve()) if options.models else [])
    everything += cases.projects(options.projects.resolve()) if options.projects else []
    chosen = [case for case in everything if not options.only or {case.name, case.group} & set(options.only)]
    if unknown := set(options.only or []) - {word for case in chosen for word in (case.name, case.group)}:
        raise SystemExit(f"there is no group or input {', '.join(sorted(unknown))}")
    options.out.mkdir(parents=True, exist_ok=True)
    with (options.out / "runs.jsonl").open("a+") as kept:
        kept.seek(0)
        # In pieces, since a child's peak memory starts at that of this process.
        with (programs.folder / "cairn").open("rb") as program:
            build = hashlib.file_digest(program, "sha256").hexdigest()[:12]
        known = (Run(**json.loads(line)) for line in kept)
        latest = {run.key: run for run in known if run.build in ("", build)}

        def measure(job: tuple[Run, cases.Case]) -> None:
            run = programs.measure(*job)
            latest[run.key] = run
            print(json.dumps(asdict(run)) + "\n", end="", file=kept, flush=True)
            print(
                f"{run.tool}, {run.case} ({run.group}), seed {run.seed}: {tables.cell([run])}",
                file=sys.stderr,
            )

        def measure_all(jobs: list[tuple[Run, cases.Case]]) -> None:
            jobs = [(run if run.tool in PEERS else replace(run, build=build), case) for run, case in jobs]
            todo = [
                (run, case) for run, case in jobs if not (run.key in latest and latest[run.key].answers(run))
            ]
            for is_serial in (False, True):
                with ThreadPoolExecutor(len(os.sched_getaffinity(0)) if is_serial else 1) as pool:
                    list(pool.map(measure, [job for job in todo if job[0].is_serial == is_serial]))

        # The first hunt on a machine fetches Yosys and compiles the plugins.
        programs.measure(Run("cairn", "", "", 0, 0.01), everything[0])
        measure_all([(run, case) for case in chosen for run in wanted(options, case)])
        for seed in range(1, 1 + options.seeds) if "parts" in options.tools else []:
            runs = list(latest.values())
            measure_all(
                [(run, case) for case in chosen for run in parts.wanted(runs, case, seed, options.seeds)]
            )

    runs = list(latest.values())
    report = tables.comparison(runs, everything) + ablation.report(runs, everything)
    if "parts" in options.tools:
        report += parts.report(runs, everything)
    if "profile" in options.tools:
        report += "\n## Profile\n\n" + overhead.table(
            programs, [case for case in chosen if case.group == "hard"], options.seeds
        )
    if "audit" in options.tools:
        fixed = next(case for case in everything if case.group == "fixed")
        report += "\n## Audit\n\n" + audit.table(programs, fixed)
    (options.out / "results.md").write_text(report)
    (options.out / "results.svg").write_text(plot.svg(runs, everything))
    print(report)
    if wrong := [run.case for run in runs if run.group in ("fixed", "safe") and run.cycles is not None]:
        raise SystemExit(f"reported as failing: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
