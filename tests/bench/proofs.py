#!/usr/bin/env -S python3 -B
"""Measures proofs, with a default hunt for each input and `cairn verify` on each certificate.

`known` runs the inputs that must be proved, and fails if one is not. `sizes` finds the largest size at which each
fixed design is proved.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

import cases

KNOWN = {"credit_leak": (), "dma_retry": (), "fifo_lap": ("-P", "DEPTH=4")}
# Each design's parameter, its smallest value that is tried, and its own. Widths grow by one, and counts double.
SIZES = {
    "fifo_lap": ("DEPTH", 2, 200),
    "store_forward": ("SEQ_BITS", 3, 10),
    "ack_stride": ("BITS", 3, 8),
    "timer_ring": ("UNIT", 2, 100),
    "delay_line": ("BITS", 4, 9),
    "id_pool": ("ID_BITS", 3, 10),
    "sack_window": ("BITS", 2, 8),
    "capture_ring": ("WORDS", 4, 3000),
    "tone_filter": ("Q_BITS", 1, 5),
    "pause_tuner": ("DEPTH", 32, 512),
    "bank_throttle": ("WINDOW", 16, 2048),
    "rolling_code": ("BITS", 8, 12),
    "elastic_skip": ("BITS", 3, 7),
    "time_shaper": ("CLOCK_KHZ", 4, 2500),
    "shared_buffer": ("CELLS", 16, 1024),
}


@dataclass(frozen=True)
class Result:
    verdict: str
    seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.verdict} | {self.seconds:.1f} | {self.cpu_seconds:.1f}"


def cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def hunt(options: argparse.Namespace, case: cases.Case) -> Result:
    """A size that the design does not allow is `refused`."""
    with tempfile.TemporaryDirectory() as folder:
        source = case.input
        if case.group == "fixed":
            shutil.copytree(source.parent, folder, dirs_exist_ok=True)
            subprocess.run(["git", "apply", "fix.patch"], cwd=folder, check=True)
            source = Path(folder, source.name)
        flags = ["--out", "out", "--json", "--budget", str(options.limit), *case.flags]
        flags += [word for backend in options.backend for word in ("--backend", backend)]
        began, spent = time.perf_counter(), cpu()
        run = subprocess.run(
            [options.cairn, "hunt", source, *flags], cwd=folder, capture_output=True, text=True, check=False
        )
        result = Result("refused", time.perf_counter() - began, cpu() - spent)
        if not run.stdout:
            print(run.stderr, file=sys.stderr)
            return result
        subprocess.run([options.cairn, "verify", "out"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return replace(result, verdict=json.loads(run.stdout)["verdict"])


def known(options: argparse.Namespace, chosen: list[cases.Case]) -> None:
    print("| Input | Verdict | Seconds | CPU seconds |\n| --- | --- | --- | --- |")
    missed = []
    for case in chosen:
        if case.group == "safe" or case.name in KNOWN:
            result = hunt(options, replace(case, flags=KNOWN.get(case.name, ())))
            print(f"| `{case.name}` | {result} |", flush=True)
            missed += [case.name] * (result.verdict != "proved")
    if missed:
        raise SystemExit(f"not proved: {', '.join(missed)}")


def sizes(options: argparse.Namespace, chosen: list[cases.Case]) -> None:
    print("| Design | Parameter | Full size | Largest proved | Verdict | Seconds | CPU seconds |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for case in (case for case in chosen if case.name in SIZES):
        name, size, full = SIZES[case.name]
        best = "none | | |"
        while True:
            result = hunt(options, replace(case, flags=("-P", f"{name}={size}")))
            print(f"{case.name}, {name}={size}: {result}", file=sys.stderr)
            if result.verdict == "failure-confirmed":
                raise SystemExit(f"the fixed {case.name} fails at {name}={size}")
            if result.verdict == "proved":
                best = f"{size} | {result}"
            if result.verdict == "inconclusive" or size == full:
                break
            size = min(full, size + 1 if name.endswith("BITS") else 2 * size)
        print(f"| `{case.name}` | `{name}` | {full} | {best} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["known", "sizes"])
    parser.add_argument("--cairn", type=Path, default=cases.FIXTURES.parent / "target" / "release" / "cairn")
    parser.add_argument("--models", type=Path, help="a folder of BTOR2 models with an index.csv")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these inputs alone")
    parser.add_argument("--backend", action="append", default=[], help="in place of the default backends")
    parser.add_argument("--limit", type=float, default=60, help="seconds for a hunt (default: 60)")
    options = parser.parse_args()
    options.cairn = options.cairn.resolve()
    everything = cases.designs() + (cases.models(options.models.resolve()) if options.models else [])
    chosen = [it for it in everything if not it.has_bug and (not options.only or it.name in options.only)]
    if unknown := set(options.only or []) - {case.name for case in chosen}:
        raise SystemExit(f"there is no input {', '.join(sorted(unknown))}")
    # The first use of ABC on a machine fetches and compiles Yosys.
    subprocess.run([options.cairn, "tools"], stdout=subprocess.DEVNULL, check=False)
    (known if options.what == "known" else sizes)(options, chosen)


if __name__ == "__main__":
    main()
