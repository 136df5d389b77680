"""The peers' inputs. Yosys alone makes them from RTL, so they owe nothing to cairn's front end."""

import json
import shutil
import subprocess
import tomllib
from pathlib import Path

from cases import Case

LOWER = (
    "prep -flatten -top wrapper; async2sync; chformal -lower; chformal -early; memory_map; opt -full; "
    "setundef -undriven -anyseq; techmap; opt -fast; formalff -clk2ff; simplemap; dffunmap; aigmap; opt_clean; "
    "write_aiger -I -B -zinit model.aig"
)


def write(case: Case, converter: Path, folder: Path) -> None:
    """Leaves `model.aig` in the folder."""
    if case.input.suffix != ".toml":
        with case.input.open() as source, (folder / "model.aig").open("w") as target:
            subprocess.run([converter], stdin=source, stdout=target, check=True)
        return
    shutil.copytree(case.input.parent, folder, dirs_exist_ok=True)
    design = tomllib.loads(case.input.read_text())["design"]
    top, reset, files = design["top"], design["reset"], " ".join(design["files"])
    yosys(f"read_slang --top {top} {files}; proc; write_json ports.json", folder)
    ports = json.loads((folder / "ports.json").read_text())["modules"][top]["ports"]
    free = [
        f"input [{len(port['bits']) - 1}:0] {name}" for name, port in ports.items() if name != reset["signal"]
    ]
    (folder / "wrapper.sv").write_text(
        f"module wrapper ({', '.join(free)});\n"
        "  logic first_cycle = 1;\n"
        "  always @(posedge clk) first_cycle <= 0;\n"
        f"  wire {reset['signal']} = {'' if reset['active'] == 'high' else '!'}first_cycle;\n"
        f"  {top} wrapped (.*);\n"
        "endmodule\n"
    )
    yosys(f"read_slang --top wrapper {files} wrapper.sv; {LOWER}", folder)


def yosys(script: str, folder: Path) -> None:
    subprocess.run(["yosys", "-qq", "-p", script], cwd=folder, check=True, stdout=subprocess.DEVNULL)
