"""The designs in which faults are planted, as projects with no known fault."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import verilog
from cases import FIXTURES
from faults import Fault
from statements import Module

HARNESSES = Path(__file__).with_name("harnesses")
TABLE = tomllib.loads(Path(__file__).with_name("subjects.toml").read_text())
HALVES = ("work", "report")
TRANSLATED_OFF = re.compile(r"//\s*synopsys translate_off.*?translate_on", re.DOTALL)


@dataclass(frozen=True)
class Subject:
    name: str
    half: str
    # The row of the table, or none for a fixture.
    row: dict[str, Any] | None

    @property
    def wanted(self) -> int:
        return int((self.row or TABLE["fixtures"])["faults"])

    @property
    def budget(self) -> float:
        return float((self.row or {}).get("budget", 1))

    @property
    def origin(self) -> str:
        return "PyPI" if self.row else "fixture"

    def write(self, folder: Path, packages: Path) -> None:
        if self.row:
            write_harnessed(self.name, self.row, folder, packages)
        else:
            shutil.copytree(FIXTURES / self.name, folder, ignore=shutil.ignore_patterns("plan.json"))
            apply_patch(folder, (folder / "fix.patch").read_text())
            (folder / "fix.patch").unlink()

    def faults(self, folder: Path) -> list[tuple[str, Fault]]:
        """With the file of each. The top module is the checker, in a fixture too, and gets none."""
        design, row = tomllib.loads((folder / "cairn.toml").read_text())["design"], self.row or {}
        found = []
        for file in row.get("files", design["files"]):
            tokens = verilog.active((folder / file).read_text(), design.get("defines", {}))
            for name, module in verilog.modules(tokens).items():
                if name != design["top"] and name in row.get("modules", [name]):
                    found += [(file, fault) for fault in Module(module).read()]
        spared = {line for span in row.get("spared", []) for line in lines_of(span)}
        return [(file, fault) for file, fault in found if (file, fault.lines[0]) not in spared]


def subjects() -> list[Subject]:
    harnessed = [Subject(name, row["half"], row) for name, row in TABLE["designs"].items()]
    fixtures = [Subject(name, half, None) for half in HALVES for name in TABLE["fixtures"][half]]
    return sorted(harnessed + fixtures, key=lambda it: HALVES.index(it.half))


def lines_of(span: str) -> list[tuple[str, int]]:
    file, first, last = re.split(r"[:-](?=\d)", span)
    return [(file, line) for line in range(int(first), int(last) + 1)]


def apply_patch(folder: Path, patch: str) -> None:
    # Inside a repository, git would take the patch's paths from its root.
    outside = os.environ | {"GIT_CEILING_DIRECTORIES": str(folder.resolve().parent)}
    command = ["git", "apply", "--whitespace=nowarn"]
    subprocess.run(command, input=patch.encode(), cwd=folder, env=outside, check=True)


def write_harnessed(name: str, row: dict[str, Any], folder: Path, packages: Path) -> None:
    package, checkers = TABLE["packages"][row["package"]], row.get("checkers", [])
    root = installed(package["requirement"], packages)
    folder.mkdir()
    shutil.copyfile(HARNESSES / f"{name}.sv", folder / "harness.sv")
    for file in checkers:
        shutil.copyfile(HARNESSES / file, folder / file)
    for file in row["files"]:
        copy_with_headers(file, [root / it for it in package["folders"]], folder)
        if package.get("obeys_translate_off"):
            source = (folder / file).read_text()
            (folder / file).write_text(TRANSLATED_OFF.sub(lambda it: "\n" * it[0].count("\n"), source))
    defines = ", ".join(f"{it} = true" for it in package.get("defines", []))
    (folder / "cairn.toml").write_text(
        f"[design]\nfiles = {json.dumps(['harness.sv', *checkers, *row['files']])}\n"
        f'top = "harness"\nreset = {{ signal = "rst", active = "high", cycles = {row.get("reset_cycles", 1)} }}\n'
        + (f"defines = {{ {defines} }}\n" if defines else "")
    )


def copy_with_headers(file: str, folders: list[Path], to: Path) -> None:
    """A file that is in none of the folders is left for cairn to miss, since an `ifdef` may hide its use."""
    source = next((folder / file for folder in folders if (folder / file).exists()), None)
    if source and not (to / file).exists():
        shutil.copyfile(source, to / file)
        for header in re.findall(r'`include\s+"([^"]+)"', source.read_text()):
            copy_with_headers(header, folders, to)


def installed(requirement: str, packages: Path) -> Path:
    folder = packages / requirement
    if not folder.exists():
        packages.mkdir(parents=True, exist_ok=True)
        partial = tempfile.mkdtemp(dir=packages)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
        subprocess.run([*pip, "--target", partial, requirement], check=True)
        Path(partial).rename(folder)
    return folder / requirement.split("==")[0].replace("-", "_")
