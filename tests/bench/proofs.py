#!/usr/bin/env -S python3 -B
"""Measures proofs: a default hunt on each input, and then `cairn verify` and Z3 on the certificates.

The inputs are the test designs with their fixes, and any safe models or prepared projects that are named.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
import tomllib
from pathlib import Path

import cases


def projects(folder: Path) -> list[cases.Case]:
    found = []
    for file in sorted(folder.glob("*/case.toml")):
        first, *rest = tomllib.loads(file.read_text())["args"]
        found.append(cases.Case(file.parent.name, "safe", file.parent / first, flags=tuple(rest)))
    return found


def confirm(certificates: list[Path], limit: float) -> str:
    """What Z3 makes of the certificates."""
    for file in certificates:
        command = ["z3", f"-T:{limit:.0f}", str(file)]
        answers = subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()
        if "timeout" in answers and "sat" not in answers:
            return "out of time"
        if answers != ["unsat", "unsat"]:
            raise SystemExit(f"Z3 says {answers} of {file}")
    return "confirms"


def hunt(options: argparse.Namespace, case: cases.Case) -> str:
    """The cells of a row."""
    with tempfile.TemporaryDirectory() as name:
        folder, out = case.input.parent, Path(name, "out")
        if case.group == "fixed":
            folder = shutil.copytree(folder, Path(name, "design"))
            subprocess.run(["git", "apply", "fix.patch"], cwd=folder, check=True)
        command = [options.cairn, "hunt", case.input.name, *case.flags, "--out", out, "--json"]
        command += ["--budget", str(options.limit)]
        began = time.perf_counter()
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - began
        if run.returncode not in (0, 3):
            raise SystemExit(f"cairn exits with {run.returncode} on {case.name}:\n{run.stderr}")
        if run.returncode == 3:
            return "open | |"
        subprocess.run([options.cairn, "verify", out], check=True, stdout=subprocess.DEVNULL)
        result = json.loads(run.stdout)
        files = [out / it["file"] for it in result["certificates"]]
        return f"{seconds:.1f} | {result['proof']['helpers']} | {confirm(files, options.limit)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cairn", type=Path, default=cases.FIXTURES.parent / "target" / "release" / "cairn")
    parser.add_argument("--models", type=Path, help="a folder of BTOR2 models with an index.csv")
    parser.add_argument(
        "--projects", type=Path, help="folders with a case.toml, whose `args` begin with a file"
    )
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these inputs alone")
    parser.add_argument("--limit", type=float, default=60, help="seconds for a hunt or for Z3 (default: 60)")
    options = parser.parse_args()
    options.cairn = options.cairn.resolve()
    everything = cases.designs() + (cases.models(options.models.resolve()) if options.models else [])
    everything += projects(options.projects.resolve()) if options.projects else []
    chosen = [it for it in everything if not it.has_bug and (not options.only or it.name in options.only)]
    if unknown := set(options.only or []) - {case.name for case in chosen}:
        raise SystemExit(f"there is no input {', '.join(sorted(unknown))}")
    # The first hunt on a machine fetches and compiles Yosys.
    subprocess.run([options.cairn, "tools"], stdout=subprocess.DEVNULL, check=False)
    print("| Input | Seconds | Helpers | Z3 |\n| --- | --- | --- | --- |")
    for case in chosen:
        print(f"| `{case.name}` | {hunt(options, case)} |", flush=True)


if __name__ == "__main__":
    main()
