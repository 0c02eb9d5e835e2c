"""Compares the kernels that use none of Hopper's asynchronous units: those of h100/, micro/ and power/."""

from dataclasses import dataclass, replace
from pathlib import Path

from checks import DATA, H200, Check, Pair, Row, read, scaling_point, settings_of, simulate, unmodelled

TWINS = DATA.parents[1] / "driver/probe/twins"
FULL_GPU = "132 x 32"
# A quick run simulates a sample: these cases of scaling.csv, and every so many rows of a measured.csv. A target is for
# all rows, so a sample is held only to its recorded error.
SAMPLE = (FULL_GPU, "32 x 4")
SAMPLE_STEP = 4


@dataclass
class Case:
    row: Row
    result: Row
    sampled: bool

    def pair(self, metric: str, column: str) -> Pair:
        row = self.row
        return Pair(row["family"], row["case"], float(self.result[metric]), float(row[column]), self.sampled)


def case_of(row: Row) -> str:
    return f"{row['sms']} x {row['blocks_per_sm']}"


def slow_downs(scaling: list[Pair]) -> list[Pair]:
    full = {pair.group: pair for pair in scaling if pair.case == FULL_GPU}
    return [
        replace(p, simulated=p.simulated / full[p.group].simulated, measured=p.measured / full[p.group].measured)
        for p in scaling
        if p is not full[p.group]
    ]


def check_traces(program: Path, folder: Path, title: str, targets: bool, quick: bool) -> list[Check]:
    kernels = read(folder / "kernels.csv")
    scaling = [row for row in read(folder / "scaling.csv") if not quick or case_of(row) in SAMPLE]
    points = [{"workload": str(folder / "kernels" / row["kernel"])} for row in kernels]
    results = simulate(program, points + [scaling_point(folder, row) for row in scaling])

    def whole(metric: str) -> list[Pair]:
        pairs = zip(kernels, results[: len(kernels)], strict=True)
        return [Pair(row["kernel"], "", float(result[metric]), float(row[metric])) for row, result in pairs]

    scaled = [
        Pair(
            row["kernel"],
            case_of(row),
            float(result["active_cycles"]),
            float(row["active_cycles"]),
            sampled=case_of(row) in SAMPLE,
        )
        for row, result in zip(scaling, results[len(kernels) :], strict=True)
    ]
    traffic = [pair for pair in whole("dram_read_bytes") if pair.measured > 100e3]
    faults = [
        fault for row, result in zip(kernels, results, strict=False) for fault in unmodelled(row["kernel"], result)
    ]
    target = 4.5 if targets else None
    scaling_target = None if quick else target
    return [
        Check(f"{title}: cycles", whole("active_cycles"), target, 15 if targets else None, faults),
        Check(f"{title}: cycles with fewer SMs and blocks", scaled, scaling_target),
        Check(f"{title}: slow-down against the full GPU", slow_downs(scaled), scaling_target),
        Check(f"{title}: DRAM bytes read (above 100 kB)", traffic, 10),
    ]


def check_chains(program: Path) -> Check:
    rows = read(DATA / "h100/chains.csv")
    points = [{"workload": "chain"} | {name: row[name] for name in ("op", "ilp", "warps", "length")} for row in rows]
    pairs = [
        Pair(row["op"], f"ILP {row['ilp']} x {row['warps']} warps", float(result["ipc"]), float(row["ipc"]))
        for row, result in zip(rows, simulate(program, points), strict=True)
    ]
    return Check("`chain`: IPC", pairs, 3)


def check_latency(program: Path) -> Check:
    rows = read(DATA / "h100/latency.csv")
    # The warming run must pass every line, of which a KiB has eight.
    points = [
        {"workload": "chase", "warmup": "1", "footprint_kib": size, "length": str(8 * int(size))}
        for size in (row["footprint_kib"] for row in rows)
    ]
    pairs = [
        Pair("", f"{row['footprint_kib']} KiB", float(result["load_latency"]), float(row["cycles_per_load"]))
        for row, result in zip(rows, simulate(program, points), strict=True)
    ]
    return Check("`chase`: latency", pairs, 8)


def simulate_written(program: Path, table: Path, folder: Path, quick: bool, machine: Row) -> list[Case]:
    """The rows of a table, each of which names a kernel file of the folder and its settings."""
    rows = read(table)
    sample = rows[::SAMPLE_STEP]
    cases = []
    # One run for each kernel, since two kernels may give one parameter's name different words.
    for kernel in dict.fromkeys(row["kernel"] for row in (sample if quick else rows)):
        chosen = [row for row in (sample if quick else rows) if row["kernel"] == kernel]
        points = [{"workload": str(folder / f"{kernel}.wfk")} | machine | settings_of(row) for row in chosen]
        results = simulate(program, points)
        cases += [Case(row, result, row in sample) for row, result in zip(chosen, results, strict=True)]
    return cases


def check_micro(program: Path, quick: bool) -> Check:
    cases = simulate_written(program, DATA / "micro/measured.csv", TWINS, quick, {})
    return Check("Microbenchmarks: cycles", [c.pair("active_cycles", "cycles") for c in cases], None if quick else 10)


def check_micro_h200(program: Path, quick: bool) -> list[Check]:
    cases = simulate_written(program, DATA / "micro/measured-h200.csv", TWINS, quick, H200)
    written = [case for case in cases if int(case.row["dram_write_bytes"]) > 4e6]
    return [
        Check("Microbenchmarks on an H200: cycles", [case.pair("active_cycles", "cycles") for case in cases]),
        Check(
            "Microbenchmarks on an H200: DRAM bytes written (above 4 MB)",
            [case.pair("dram_write_bytes", "dram_write_bytes") for case in written],
        ),
    ]


def check_power(program: Path, quick: bool) -> Check:
    cases = simulate_written(program, DATA / "power/measured.csv", DATA / "power", quick, {})
    pairs = [case.pair("power_w", "power_w") for case in cases]
    return Check("Board power", pairs, None if quick else 7)
