"""Where a hunt's processor time goes, by Linux `perf`."""

import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import tables
from cases import Case
from tools import Programs

# A sample belongs to the part that its innermost frame of these names.
PARTS = {
    "Ledger and signatures": r"cairn_ledger|sqlite3|25519|cairn_runner::journal",
    "Plugin hosting": r"wasmtime|cairn_host|cairn_runner::plugins",
    "SAT": r"CaDiCaL|cairn_sat",
    "Plugins": r"/plugins/",
    "Front end": r"cairn_frontend|sv_parser|\.cwasm",
    "Kernel": r"cairn_kernel",
    "Report": r"cairn_report",
}


def part(stack: str) -> str:
    # Yosys runs in wasmtime too.
    if re.search(PARTS["Front end"], stack):
        return "Front end"
    frames = stack.splitlines()
    return next(
        (name for frame in frames for name, words in PARTS.items() if re.search(words, frame)), "Other"
    )


def table(programs: Programs, cases: list[Case], seeds: int) -> str:
    rows, names = [], [*PARTS, "Other"]
    for case in cases:
        samples: Counter[str] = Counter()
        for seed in range(1, 1 + seeds):
            with tempfile.TemporaryDirectory() as folder:
                record = [
                    "perf",
                    "record",
                    "--quiet",
                    "--output",
                    "perf.data",
                    "--freq",
                    "1000",
                    "--call-graph",
                    "dwarf,16384",
                ]
                subprocess.run(
                    record + programs.hunt(case, seed, 60, Path(folder)),
                    cwd=folder,
                    capture_output=True,
                    check=False,
                )
                script = ["perf", "script", "--input", "perf.data", "--no-inline", "--fields", "ip,sym,dso"]
                stacks = subprocess.run(script, cwd=folder, capture_output=True, text=True, check=True).stdout
            samples.update(part(stack) for stack in stacks.split("\n\n") if stack.strip())
        rows.append([f"`{case.name}`", *(f"{samples[name] / samples.total():.1%}" for name in names)])
    return tables.table(["Input", *names], rows)
