"""Does the default mix lose to one of its own searches? It does if it takes over twice as long, plus a second."""

from cases import Case
from harder import SOAKS_ALONE
from tables import cell, of, seconds, table, typical
from tools import Run

EXPLORER = "cairn --backend explore --backend shorten --proposer none"
PARTS = {
    "bounded": "cairn --baseline",
    "exploration": EXPLORER,
    "random": " ".join([EXPLORER, *SOAKS_ALONE]),
    "plans": "cairn --backend bmc --backend climb --backend shorten",
}


def time_to_beat(runs: list[Run], case: Case) -> float:
    own = of(runs, "cairn", case)
    return (typical(own) - 1) / 2 if own and case.has_bug else 0


def wanted(runs: list[Run], case: Case, seed: int, seeds: int) -> list[Run]:
    """A part gets only the time in which it would win, and no further seed once most have lost."""
    limit = time_to_beat(runs, case)
    left = [tool for tool in PARTS.values() if 2 * losses(of(runs, tool, case), limit) <= seeds]
    return [Run(tool, case.name, case.group, seed, limit) for tool in left if limit > 0]


def losses(runs: list[Run], limit: float) -> int:
    return sum(run.cycles is None or run.seconds >= limit for run in runs)


def report(runs: list[Run], cases: list[Case]) -> str:
    measured, rows = [case for case in cases if case.has_bug and of(runs, "cairn", case)], []
    for case in measured:
        for name, tool in PARTS.items():
            some = of(runs, tool, case)
            if 2 * losses(some, time_to_beat(runs, case)) < len(some):
                rows.append(
                    [
                        f"`{case.name}`",
                        case.group,
                        cell(of(runs, "cairn", case)),
                        name,
                        seconds(typical(some)),
                    ]
                )
    header = ["Input", "Group", "cairn, s", "Part", "Alone, s"]
    return f"\n## Parts that beat the mix, on {len(measured)} inputs\n\n" + table(header, rows)
