"""What each technique buys: cairn with it and without, on an input that it is there for."""

from cases import COMPARED, Case
from tables import cell, longest, of, table
from tools import Run


def backends(*names: str) -> str:
    return " ".join(f"--backend {name}" for name in names)


SHIFTER = "shift_register_top_w32_d128_e0"
# A technique, the flags that leave it out, and its input.
PARTS = [
    ("Exploration", backends("bmc", "climb", "shorten"), "ack_stride"),
    ("Proposals", "--proposer none", "timer_ring"),
    ("The climb", backends("bmc", "explore", "shorten"), "id_pool"),
    ("Shortening", backends("bmc", "climb", "explore"), "store_forward"),
]
SWITCHES = {
    "explore.scouts": SHIFTER,
    "explore.retrace": "time_shaper",
    "explore.pump": "delay_line",
    "explore.streaks": "time_shaper",
    "explore.probes": "capture_ring",
    "explore.flags": SHIFTER,
    "explore.modes": "fifo_lap",
    "explore.corners": "capture_ring",
    "explore.edges": SHIFTER,
    "explore.focus": "pause_tuner",
    "explore.differences": "elastic_skip",
    "explore.tallies": "sack_window",
    "explore.sums": "tone_filter",
    "explore.ties": "ack_stride",
    "explore.strides": "time_shaper",
    "explore.rivals": "fifo_lap",
    "gap.stagger": "timer_ring",
    "gap.ranges": "id_pool",
    "gap.narrowing": "store_forward/larger",
    "climb.pump": "dma_retry",
    "climb.back-off": "timer_ring",
    "structure.bare": "bank_throttle",
}
# Exploration hides what loops buy, so they get a design that has only hints, and those stop short of the bug.
HINTED = (
    backends("bmc", "climb")
    + " --proposer none --via dut.wr_lap --via dut.rd_lap --via !dut.wr_lap&&dut.rd_lap"
)
# A technique, its input, and cairn with it and without.
VARIANTS = [
    *((technique, name, "cairn", f"cairn {flags}") for technique, flags, name in PARTS),
    *((f"`{key}`", name, "cairn", f"cairn --set {key}=off") for key, name in SWITCHES.items()),
    ("`loops`, with hints alone", "fifo_lap", f"cairn {HINTED}", f"cairn {HINTED} --set climb.loops=off"),
]


def label(case: Case) -> str:
    return case.name if case.group in COMPARED else f"{case.name}/{case.group}"


def tools(case: Case) -> list[str]:
    """The variants of cairn to run on a case."""
    return [tool for _, name, *pair in VARIANTS if label(case) == name for tool in pair]


def report(runs: list[Run], cases: list[Case]) -> str:
    rows, labelled = [], {label(case): case for case in cases}
    for technique, name, *pair in VARIANTS:
        both = [of(runs, tool, labelled[name]) if name in labelled else [] for tool in pair]
        if all(both):
            rows.append(
                [technique, f"`{name}`", *map(cell, both), *(str(longest(some) or "") for some in both)]
            )
    header = ["Technique", "Input", "With, s", "Without, s", "Longest trace with", "Without"]
    return "\n## Ablation\n\n" + table(header, rows) if rows else ""
