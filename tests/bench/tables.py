"""The results as Markdown."""

from collections.abc import Iterable
from statistics import geometric_mean, median

from cases import GROUPS, Case
from tools import ONE_CORE, PEERS, Run

OTHERS = (ONE_CORE, "baseline", *PEERS)


def of(runs: Iterable[Run], tool: str, case: Case) -> list[Run]:
    return [run for run in runs if (run.tool, run.case, run.group) == (tool, case.name, case.group)]


def typical(runs: list[Run]) -> float:
    return median(run.charged for run in runs)


def seconds(value: float) -> str:
    return f"{value:.2f}" if value < 10 else f"{value:.0f}"


def cell(runs: list[Run]) -> str:
    if not runs:
        return ""
    misses = sum(run.cycles is None for run in runs)
    time = f"over {typical(runs):.0f}" if 2 * misses >= len(runs) else seconds(typical(runs))
    return time + (f" ({misses} of {len(runs)} missed)" if 0 < misses < len(runs) else "")


def table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def lead(runs: list[Run], case: Case) -> float | None:
    peers = [typical(found) for tool in PEERS if (found := of(runs, tool, case))]
    return min(peers) / typical(of(runs, "cairn", case)) if peers else None


def comparison(runs: list[Run], cases: list[Case]) -> str:
    cases = [case for case in cases if of(runs, "cairn", case)]
    text = ""
    for group in GROUPS:
        members = [case for case in cases if case.group == group]
        if members:
            text += f"## {group}\n\n{(with_bugs if members[0].has_bug else without_bugs)(runs, members)}\n"
    leads = [found for case in cases if case.group in ("warm-up", "hard") and (found := lead(runs, case))]
    if leads:
        text += f"The geometric mean of the lead on {len(leads)} warm-up and hard designs is {geometric_mean(leads):.0f}.\n"
    return text


def with_bugs(runs: list[Run], cases: list[Case]) -> str:
    others = [tool for tool in OTHERS if any(of(runs, tool, case) for case in cases)]
    rows = []
    for case in cases:
        own, ahead = of(runs, "cairn", case), lead(runs, case)
        rows.append(
            [
                f"`{case.name}`",
                cell(own),
                seconds(max(run.charged for run in own)),
                *(cell(of(runs, tool, case)) for tool in others),
                "" if ahead is None else f"{ahead:.1f}" if ahead < 10 else f"{ahead:.0f}",
                f"{sum(run.is_guided for run in own)} of {len(own)}",
                str(longest(own)),
                str(case.known_cycles or ""),
                f"{max(run.megabytes for run in own):.0f}",
                f"{max(run.ledger_megabytes for run in own):.1f}",
            ]
        )
    header = ["Input", "cairn, s", "Worst seed", *others, "Lead", "Guided", "Longest trace", "Known"]
    return table([*header, "MB", "Ledger MB"], rows)


def without_bugs(runs: list[Run], cases: list[Case]) -> str:
    rows = []
    for case in cases:
        own = of(runs, "cairn", case)
        failures = sum(run.cycles is not None for run in own)
        rows.append(
            [f"`{case.name}`", str(len(own)), seconds(max(run.seconds for run in own)), str(failures)]
        )
    return table(["Input", "Hunts", "Longest, s", "Reported as failing"], rows)


def longest(runs: list[Run]) -> int:
    return max(run.cycles or 0 for run in runs)
