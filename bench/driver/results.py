"""Measurements, their CSV file, and what follows from them."""

import csv
import statistics
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from pathlib import Path

TITLES = {"spoke": "Spoke", "dpcpp": "DPC++", "cuda": "CUDA", "kokkos": "Kokkos", "check": "Checked"}


class BenchError(Exception):
    """Something that the user can put right."""


@dataclass(frozen=True)
class Sample:
    """One round of one measurement. Less is better."""

    implementation: str
    kind: str
    name: str
    value: float
    unit: str = "s"
    bytes: float = 0
    flops: float = 0
    verdict: str = "ok"

    @staticmethod
    def parse(cells: list[str]) -> "Sample":
        implementation, kind, name, value, unit, moved, flops, verdict = (cell.strip() for cell in cells)
        return Sample(implementation, kind, name, float(value), unit, float(moved), float(flops), verdict)


def save(samples: Iterable[Sample], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(field.name for field in fields(Sample))
        writer.writerows(astuple(sample) for sample in samples)


def load(path: Path) -> list[Sample]:
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = [row for row in csv.reader(file) if any(cell.strip() for cell in row)]
        return [Sample.parse(row) for row in rows[1:]]
    except (OSError, ValueError, csv.Error) as error:
        raise BenchError(f"cannot read {path}: {error}. Give a file that --out wrote.") from error


class Results:
    """The best round counts, unless any round was wrong."""

    def __init__(self, samples: Iterable[Sample]) -> None:
        self._rounds: dict[tuple[str, str], list[Sample]] = {}
        self.first: dict[str, Sample] = {}
        for sample in samples:
            self._rounds.setdefault((sample.implementation, sample.name), []).append(sample)
            if sample.implementation == "spoke":
                self.first.setdefault(sample.name, sample)
        self.others = [each for each in dict.fromkeys(key[0] for key in self._rounds) if each != "spoke"]

    def names(self, kind: str) -> list[str]:
        return [name for name, sample in self.first.items() if sample.kind == kind]

    def is_wrong(self, implementation: str, name: str) -> bool:
        return any(sample.verdict != "ok" for sample in self._rounds.get((implementation, name), []))

    def _values(self, implementation: str, name: str) -> list[float]:
        rounds = self._rounds.get((implementation, name), [])
        return [] if self.is_wrong(implementation, name) else [sample.value for sample in rounds]

    def best(self, implementation: str, name: str) -> float | None:
        return min(self._values(implementation, name), default=None)

    def spread(self, implementation: str, name: str) -> float | None:
        """How much worse the worst round was than the best, as a share of the best."""
        values = self._values(implementation, name)
        return max(values) / min(values) - 1 if len(values) > 1 else None

    def ratio(self, other: str, name: str) -> float | None:
        """How many times better Spoke is, if both were right."""
        theirs, ours = self.best(other, name), self.best("spoke", name)
        return theirs / ours if theirs and ours else None

    def workload_ratios(self, other: str) -> dict[str, float]:
        return {name: ratio for name in self.names("workload") if (ratio := self.ratio(other, name))}

    def mean_ratio(self, other: str) -> float | None:
        ratios = self.workload_ratios(other)
        return statistics.geometric_mean(ratios.values()) if ratios else None

    def limits(self) -> tuple[float, float] | None:
        """Bytes and operations a second. A limit belongs to the device, so the best implementation sets it."""
        moving, computing = (
            min((value for each in ["spoke", *self.others] if (value := self.best(each, probe))), default=None)
            for probe in ("bandwidth", "arithmetic")
        )
        if not moving or not computing:
            return None
        return self.first["bandwidth"].bytes / moving, self.first["arithmetic"].flops / computing
