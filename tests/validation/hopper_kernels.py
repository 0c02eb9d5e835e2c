"""Compares the library set: kernels of NVIDIA's libraries, of PyTorch and of our own, most with Hopper's mechanisms.

hopper_kernels/ holds our own. The whole set is a folder of the same layout, which its README.md describes.
"""

import json
import subprocess
from pathlib import Path

from checks import DATA, H200, Check, Pair, Row, read, scaling_point, simulate, unmodelled
from figures import summary
from pages import ACCURACY_PAGE, rewrite, table

OWN = DATA / "hopper_kernels"
LAYER = "applications/transformer_layer"
LIBRARY_FILES = ("kernels.csv", "kernels-h200.csv", "scaling.csv", "launches.csv", "kernels", LAYER)
# A fence decides this kernel's time. The H200's is quicker than the H100's, and `probe` does not measure it.
NOT_ON_H200 = "cluster_normalise"


def check_kernels(program: Path, folder: Path, title: str) -> list[Check]:
    """Cycles on the whole GPU and on fewer SMs, and the H200's speed-up. Each row runs at its measured clock."""
    kernels, scaling = read(folder / "kernels.csv"), read(folder / "scaling.csv")
    h200 = [row for row in read(folder / "kernels-h200.csv") if row["kernel"] != NOT_ON_H200]
    clocks = {row["kernel"]: row["sm_mhz"] for row in kernels}

    def point(row: Row) -> Row:
        return {"workload": str(folder / "kernels" / row["kernel"]), "clock_mhz": row["sm_mhz"]}

    # One run for all, so that each trace is read once.
    points = [point(row) for row in kernels]
    points += [scaling_point(folder, row) | {"clock_mhz": clocks[row["kernel"]]} for row in scaling]
    points += [point(row) | H200 for row in h200]
    results = simulate(program, points)
    remaining = iter(results)

    def next_pair(row: Row, case: str = "") -> Pair:
        return Pair(row["kernel"], case, float(next(remaining)["active_cycles"]), float(row["active_cycles"]))

    whole = {row["kernel"]: next_pair(row) for row in kernels}
    scaled = [next_pair(row, f"on {row['sms']} SMs") for row in scaling]
    speed_ups = [speed_up(whole[row["kernel"]], next_pair(row)) for row in h200]
    faults = [fault for name, result in zip(whole, results, strict=False) for fault in unmodelled(name, result)]
    return [
        Check(f"{title}: cycles", list(whole.values()), faults=faults),
        Check(f"{title}: cycles on 32 and 64 SMs", scaled),
        Check(f"{title}: speed-up of an H200", speed_ups),
    ]


def speed_up(h100: Pair, h200: Pair) -> Pair:
    return Pair(h100.group, "", h100.simulated / h200.simulated, h100.measured / h200.measured)


def check_layer(program: Path, folder: Path) -> list[Check]:
    """The launches run in order, so each finds in L2 what the earlier ones left."""
    command: list[Path | str] = [program, "sim", folder / LAYER, "--arch", "h100", "--json"]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    launches = [
        Pair("launch", row["launch"], part["active_cycles"], float(row["warm_active_cycles"]))
        for row, part in zip(read(folder / "launches.csv"), result["parts"], strict=True)
    ]
    total = Pair("sum", "", sum(pair.simulated for pair in launches), sum(pair.measured for pair in launches))
    return [
        Check("Transformer layer: cycles of all launches", [total], 5, faults=unmodelled(LAYER, result)),
        Check("Transformer layer: cycles of each launch", launches, 10),
    ]


def check_own(program: Path) -> list[Check]:
    return check_kernels(program, OWN, "Own Hopper kernels")


def check_library(program: Path, folder: Path) -> list[Check]:
    cycles, scaled, speed_ups = check_kernels(program, folder, "Library set")
    cycles.target, cycles.worst_target, scaled.target, speed_ups.target = 6, 20, 7, 3
    return [cycles, scaled, speed_ups, *check_layer(program, folder)]


def by_kernel(checks: list[Check]) -> str:
    """The largest miss comes first."""
    cycles, scaled, speed_ups = checks[:3]
    rows = [
        [pair.group, f"{pair.measured:,.0f}", f"{pair.simulated:,.0f}"]
        + [", ".join(f"{each.error:+z.1f}%" for each in c.in_group(pair.group)) for c in (cycles, scaled, speed_ups)]
        for pair in sorted(cycles.pairs, key=lambda pair: -abs(pair.error))
    ]
    return table("Kernel, Measured, Simulated, Error, On 32 and 64 SMs, Of the H200's speed-up", rows)


def write_library_section(checks: list[Check]) -> None:
    rewrite(ACCURACY_PAGE, __file__, f"{summary(checks)}\n{by_kernel(checks)}")
