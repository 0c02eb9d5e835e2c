"""What every comparison with the card is made of: pairs of a simulated and a measured value, and a way to simulate."""

import csv
import statistics
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

DATA = Path(__file__).resolve().parent

Row = dict[str, str]

H200 = {"arch": "h200"}  # for a point, whose arch is otherwise h100


@dataclass
class Pair:
    group: str
    case: str
    simulated: float
    measured: float
    sampled: bool = True  # also simulated with --quick

    @property
    def error(self) -> float:
        return 100 * (self.simulated / self.measured - 1)


@dataclass
class Check:
    name: str
    pairs: list[Pair]
    target: float | None = None
    worst_target: float | None = None
    faults: list[str] = field(default_factory=list)  # what is wrong, whatever the errors are

    @property
    def mean(self) -> float:
        return mean_error(self.pairs)

    @property
    def sample_mean(self) -> float:
        return mean_error([pair for pair in self.pairs if pair.sampled])

    def in_group(self, group: str) -> list[Pair]:
        return [pair for pair in self.pairs if pair.group == group]


def mean_error(pairs: list[Pair]) -> float:
    return statistics.mean(abs(pair.error) for pair in pairs)


def worst(pairs: list[Pair]) -> Pair:
    return max(pairs, key=lambda pair: abs(pair.error))


def read(path: Path) -> list[Row]:
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: list[Row]) -> None:
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def simulate(program: Path, points: list[Row]) -> list[Row]:
    """One result row for each point, in their order."""
    with tempfile.TemporaryDirectory() as folder:
        designs, result = Path(folder, "points.csv"), Path(folder, "result.h5")
        write(designs, points)
        subprocess.run([program, "run", "--arch", "h100", "--points", designs, "-o", result], check=True)
        text = subprocess.run([program, "export", result], stdout=subprocess.PIPE, text=True, check=True).stdout
    return list(csv.DictReader(text.splitlines()))


def scaling_point(folder: Path, row: Row) -> Row:
    return {
        "workload": str(folder / "kernels" / row["kernel"]),
        "sms": row["sms"],
        "blocks_per_sm": row["blocks_per_sm"],
        "carveout_kib": str(int(row["shared_carveout_bytes"]) // 1024),
    }


def settings_of(row: Row) -> Row:
    return dict(word.split("=") for word in row["settings"].split())


def unmodelled(name: str, result: Row) -> list[str]:
    """A fault if the model had to approximate instructions of this workload."""
    count = int(result["unmodelled_instructions"])
    return [f"{name} has {count} unmodelled instructions"] if count else []
