"""What each technique buys: cairn with it and without, on an input that it is there for, and on every real design."""

from statistics import geometric_mean

from cases import COMPARED, Case
from tables import cell, longest, of, table, typical
from tools import ONE_CORE, Run

# The story's time would hide that of the search.
GAPS_ALONE = f"{ONE_CORE} --analyser gap"
WHOLE = f"{GAPS_ALONE} --analyser rarity"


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
    "explore.scouts": "sack_window",
    "explore.retrace": "sack_window",
    "explore.pump": "delay_line",
    "explore.streaks": "time_shaper",
    "explore.probes": "capture_ring",
    "explore.soaks": "axis_fifo_overflow",
    "explore.generator": "serv_immediate",
    "explore.waits": "uart_tx_stop",
    "explore.flags": "capture_ring",
    "explore.modes": "fifo_lap",
    "explore.corners": "capture_ring",
    "explore.edges": SHIFTER,
    "explore.focus": "time_shaper",
    "explore.differences": "elastic_skip",
    "explore.tallies": "sack_window",
    "explore.sums": "tone_filter",
    "explore.ties": "ack_stride",
    "explore.strides": "time_shaper",
    "explore.rivals": "fifo_lap",
    "bmc.plain": "serv_insn_sub",
    "gap.stagger": "timer_ring",
    "gap.ranges": "id_pool",
    "gap.narrowing": "store_forward/larger",
    "climb.pump": "shared_buffer",
    "climb.back-off": "timer_ring",
}
# Exploration hides what loops buy, so they get a design that has only hints, and those stop short of the bug.
HINTED = (
    backends("bmc", "climb")
    + " --proposer none --via dut.wr_lap --via dut.rd_lap --via !dut.wr_lap&&dut.rd_lap"
)
# A technique, its input, and cairn with it and without.
VARIANTS = [
    *((technique, name, WHOLE, f"{WHOLE} {flags}") for technique, flags, name in PARTS),
    ("Rare conditions", "reassembly", WHOLE, GAPS_ALONE),
    *((f"`{key}`", name, WHOLE, f"{WHOLE} --set {key}=off") for key, name in SWITCHES.items()),
    ("`loops`, with hints alone", "fifo_lap", f"{WHOLE} {HINTED}", f"{WHOLE} {HINTED} --set climb.loops=off"),
]


def label(case: Case) -> str:
    return case.name if case.group in (*COMPARED, "real") else f"{case.name}/{case.group}"


def tools(case: Case) -> list[str]:
    """The variants of cairn to run on a case."""
    meant = [pair for _, name, *pair in VARIANTS if label(case) == name]
    general = [pair for _, _, *pair in VARIANTS if case.group == "real" and pair[0] == WHOLE]
    return [tool for pair in meant + general for tool in pair]


def on_real_designs(runs: list[Run], cases: list[Case], pair: list[str]) -> list[str]:
    """How many times as long the hunts take without the technique: in the geometric mean, and at most."""
    ratios = {}
    for case in (case for case in cases if case.group == "real"):
        having, lacking = (of(runs, tool, case) for tool in pair)
        if having and lacking:
            ratios[case.name] = typical(lacking) / typical(having)
    if not ratios:
        return ["", ""]
    worst = max(ratios, key=ratios.__getitem__)
    return [f"{geometric_mean(ratios.values()):.2f}", f"{ratios[worst]:.1f}, `{worst}`"]


def report(runs: list[Run], cases: list[Case]) -> str:
    rows, labelled = [], {label(case): case for case in cases}
    for technique, name, *pair in VARIANTS:
        both = [of(runs, tool, labelled[name]) if name in labelled else [] for tool in pair]
        real = on_real_designs(runs, cases, pair)
        if all(both) or any(real):
            lengths = (str(longest(some) or "") if some else "" for some in both)
            rows.append([technique, *real, f"`{name}`", *map(cell, both), *lengths])
    header = ["Technique", "Real designs", "At most", "Input", "With, s", "Without, s", "Longest trace with"]
    return "\n## Ablation\n\n" + table([*header, "Without"], rows) if rows else ""
