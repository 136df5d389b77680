"""What each technique buys: cairn with it and without, on the inputs that it is there for."""

from cases import COMPARED, Case
from tables import cell, longest, of, table
from tools import Run


def backends(*names: str) -> str:
    return " ".join(f"--backend {name}" for name in names)


FIFOS = "arbitrated_top_n2_w8_d128_e0 shift_register_top_w32_d128_e0"
PONYLINK = "ponylink-slaveTXlen-sat"
UNEXPLORED = backends("bmc", "climb", "shorten")
# A technique, the flags that leave it out, and its inputs.
PARTS = [
    ("Exploration", UNEXPLORED, "ack_stride delay_line"),
    ("Proposals", "--proposer none", "timer_ring bank_throttle"),
    ("The climb", backends("bmc", "explore", "shorten"), "timer_ring id_pool"),
    ("Shortening", backends("bmc", "climb", "explore"), "store_forward"),
]
SWITCHES = {
    "explore.scouts": "elastic_skip " + FIFOS,
    "explore.retrace": "time_shaper " + PONYLINK,
    "explore.pump": "delay_line rolling_code",
    "explore.streaks": "sack_window time_shaper",
    "explore.probes": "capture_ring rolling_code",
    "explore.flags": FIFOS,
    "explore.modes": "fifo_lap " + PONYLINK,
    "explore.corners": "capture_ring",
    "explore.edges": "tone_filter shift_register_top_w32_d128_e0",
    "explore.focus": "pause_tuner elastic_skip",
    "explore.differences": "elastic_skip capture_ring",
    "explore.tallies": "sack_window " + PONYLINK,
    "explore.sums": "tone_filter",
    "explore.ties": "ack_stride rolling_code",
    "explore.strides": "time_shaper sack_window",
    "explore.rivals": "fifo_lap arbitrated_top_n2_w8_d128_e0",
    "gap.loops": "credit_leak store_forward",
    "gap.stagger": "timer_ring",
    "gap.ranges": "id_pool",
    "gap.narrowing": "store_forward dma_retry",
    "climb.pump": "dma_retry id_pool",
    "climb.back-off": "timer_ring id_pool",
    "structure.bare": "bank_throttle shared_buffer",
}
VARIANTS = PARTS + [(f"`{key}`", f"--set {key}=off", inputs) for key, inputs in SWITCHES.items()]


def tools(case: Case) -> list[str]:
    """The variants of cairn to run on a case, the whole one first."""
    variants = [f"cairn {flags}" for _, flags, inputs in VARIANTS if case.name in inputs.split()]
    return ["cairn", *variants] if variants and case.group in COMPARED else []


def report(runs: list[Run], cases: list[Case]) -> str:
    rows = []
    for technique, flags, _ in VARIANTS:
        for case in cases:
            if without := of(runs, f"cairn {flags}", case):
                whole = of(runs, "cairn", case)
                traces = [str(longest(some) or "") for some in (whole, without)]
                rows.append([technique, f"`{case.name}`", cell(whole), cell(without), *traces])
    header = ["Technique", "Input", "With, s", "Without, s", "Longest trace with", "Without"]
    return "\n## Ablation\n\n" + table(header, rows) if rows else ""
