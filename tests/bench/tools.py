"""Runs one tool on one case."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import aiger
from cases import Case

RIC3_ENGINES = {"ric3": "ic3", "portfolio": "portfolio"}
PEERS = ("bmc3", "pdr", *RIC3_ENGINES)
# These use one core each, so as many run side by side as there are cores.
SERIAL = ("baseline", "bmc3", "pdr", "ric3")
ONE_CORE = "cairn --jobs 1"
# cairn ends by itself, and then writes its report.
GRACE_SECONDS = 60
RIC3_UNSAFE = 10


@dataclass(frozen=True)
class Run:
    tool: str
    case: str
    group: str
    seed: int
    limit: float
    # Of cairn's program, for the runs of cairn.
    build: str = ""
    seconds: float = 0
    megabytes: float = 0
    # The length of the failing trace, 0 if the tool does not tell it, or None if it found none.
    cycles: int | None = None
    ledger_megabytes: float = 0
    is_guided: bool = False

    @property
    def key(self) -> tuple[str, str, str, int]:
        return self.tool, self.case, self.group, self.seed

    @property
    def is_serial(self) -> bool:
        return self.tool in SERIAL or ONE_CORE in self.tool

    def answers(self, wanted: "Run") -> bool:
        """A find stands under any limit, and a miss under no longer one."""
        fits = self.cycles is not None or self.limit >= wanted.limit
        return (self.key, self.build) == (wanted.key, wanted.build) and fits

    @property
    def charged(self) -> float:
        return self.limit if self.cycles is None else self.seconds


@dataclass(frozen=True)
class Programs:
    folder: Path
    ric3: Path | None

    def hunt(self, case: Case, seed: int, limit: float, folder: Path) -> list[str]:
        """The command, which leaves its evidence in `out`."""
        source = case.input
        if case.group == "fixed":
            shutil.copytree(source.parent, folder, dirs_exist_ok=True)
            subprocess.run(["git", "apply", "fix.patch"], cwd=folder, check=True)
            source = folder / source.name
        options = ["--out", "out", "--seed", str(seed), "--budget", str(limit), *case.flags]
        return [str(self.folder / "cairn"), "hunt", str(source), *options]

    def measure(self, run: Run, case: Case) -> Run:
        """Any tool but a peer is cairn, with the flags that follow its first word."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            if run.tool in PEERS:
                aiger.write(case, self.folder / "examples" / "btor2-to-aiger", folder)
                return self.peer(run, folder)
            flags = ["--baseline"] if run.tool == "baseline" else run.tool.split()[1:]
            command = self.hunt(case, run.seed, run.limit, folder) + flags
            run, code, output = timed(run, command, folder, run.limit + GRACE_SECONDS)
            if code not in (1, 3) and (code != 0 or case.has_bug):
                raise SystemExit(f"cairn failed on {case.name}:\n{output}")
            result = json.loads((folder / "out" / "result.json").read_text())
            return replace(
                run,
                cycles=result["cycles"],
                ledger_megabytes=(folder / "out" / "ledger.db").stat().st_size / 1e6,
                is_guided=was_guided(result),
            )

    def peer(self, run: Run, folder: Path) -> Run:
        if run.tool in RIC3_ENGINES:
            command = [str(self.ric3), "--engine", RIC3_ENGINES[run.tool], "model.aig"]
        else:
            # Without `fold`, ABC ignores the assumptions.
            command = ["yosys-abc", "-c", f"read model.aig; fold; strash; {run.tool}"]
        run, code, output = timed(run, command, folder, run.limit)
        if run.seconds >= run.limit:
            return run
        if run.tool in RIC3_ENGINES and code == RIC3_UNSAFE:
            return replace(run, cycles=0)
        if frame := re.search(r"asserted in frame (\d+)", output):
            return replace(run, cycles=int(frame[1]) + 1)
        raise SystemExit(
            f"{run.tool} ended on {run.case} after {run.seconds:.0f} s with code {code}:\n{output}"
        )


def was_guided(result: dict[str, Any]) -> bool:
    return any(waypoint["role"] == "guided" for waypoint in result["waypoints"])


def timed(run: Run, command: list[str], folder: Path, limit: float) -> tuple[Run, int, str]:
    """With the exit code and the output. At the limit, the program and its children are killed."""
    with (folder / "output").open("w+") as output:
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, start_new_session=True)
        alarm = threading.Timer(limit, os.killpg, (process.pid, signal.SIGKILL))
        alarm.start()
        _, status, usage = os.wait4(process.pid, 0)
        alarm.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        run = replace(run, seconds=time.perf_counter() - began, megabytes=usage.ru_maxrss / 1e3)
        output.seek(0)
        return run, process.returncode, output.read()
