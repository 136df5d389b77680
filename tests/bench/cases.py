"""What is measured: the designs in `fixtures`, and any competition models and prepared projects."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
# The peers run on these groups. The others vary what cairn is given.
COMPARED = ("warm-up", "hard", "more", "deep", "shallow")
GROUPS = (*COMPARED, "real", "larger", "planned", "fixed", "safe")


@dataclass(frozen=True)
class Case:
    name: str
    group: str
    input: Path
    known_cycles: int | None = None
    flags: tuple[str, ...] = ()

    @property
    def has_bug(self) -> bool:
        return self.group not in ("fixed", "safe")


def rows(index: Path) -> list[dict[str, str]]:
    with index.open(newline="") as file:
        return list(csv.DictReader(file))


def designs() -> list[Case]:
    cases = []
    for row in rows(FIXTURES / "index.csv"):
        case = Case(row["design"], row["group"], FIXTURES / row["design"] / "cairn.toml", int(row["cycles"]))
        plan = case.input.with_name("plan.json")
        cases += [case, replace(case, group="fixed", known_cycles=None)]
        if row["larger"]:
            cases.append(replace(case, group="larger", known_cycles=None, flags=("-P", row["larger"])))
        if plan.exists():
            cases.append(replace(case, group="planned", flags=("--waypoints", str(plan))))
    return cases


def models(folder: Path) -> list[Case]:
    return [
        Case(Path(row["file"]).stem, row["group"], folder / row["file"], int(row["cycles"] or 0) or None)
        for row in rows(folder / "index.csv")
    ]


def projects(folder: Path) -> list[Case]:
    inputs = sorted([*folder.glob("*/cairn.toml"), *folder.glob("*/*.sby")])
    if not inputs:
        raise SystemExit(f"{folder} has no folder with a cairn.toml or a .sby file")
    return [Case(path.parent.name, "real", path) for path in inputs]
