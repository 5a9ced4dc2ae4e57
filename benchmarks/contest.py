"""What a benchmark is made of: data, contestants that are timed on it, and a judge of their results."""

import json
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
PROGRAMS = Path(__file__).resolve().parent.parent / "build" / "bench" / "benchmarks"


@dataclass
class Timing:
    seconds: float
    result: Array
    megabytes: float | None = None


@dataclass
class Data:
    """Arrays that every contestant gets the same bits of. Other processes read them from the folder."""

    folder: Path
    arrays: dict[str, Array]
    settings: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, values in self.arrays.items():
            values.ravel(order="K").tofile(self.folder / name)
        if (X := self.arrays.get("X")) is not None:
            self.settings |= {"columns": X.shape[1], "bytes": X.itemsize, "row_major": int(not X.flags.f_contiguous)}


Contestant = Callable[[], Timing]


@dataclass
class Contest:
    """A result is right if its `fault` is within `tolerance` of the lowest that any contestant reaches."""

    linreg: Contestant
    peers: dict[str, Contestant]
    fault: Callable[[Array], float]
    tolerance: float
    bytes_moved: float = 0
    flops: float = 0
    peer_slack: float = 0  # What an iterative peer may miss by at its default tolerance. linreg gets none.
    least_fault: float = np.inf  # Where that is known beforehand.
    most_megabytes: float = np.inf


@dataclass
class Workload:
    """`target` is the wanted ratio of the fastest right peer's time to linreg's, or 0 for none."""

    name: str
    target: float
    prepare: Callable[[Path], Contest]


def run_json(*command: object) -> list[dict[str, Any]]:
    """Runs a Google Benchmark program, and returns its repetitions."""
    output = subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE).stdout
    return [run for run in json.loads(output)["benchmarks"] if run["run_type"] == "iteration"]


def native(program: str, task: str, data: Data) -> Contestant:
    """A task of one of the C++ programs."""

    def run() -> Timing:
        runs = run_json(PROGRAMS / program, task, data.folder, *(f"{k}={v}" for k, v in data.settings.items()))
        seconds = min(run["real_time"] for run in runs) * 1e-9
        return Timing(seconds, np.fromfile(data.folder / "result"), runs[0]["megabytes"])

    return run


def r_task(task: str, data: Data) -> Contestant:
    """A task of time_peers.R."""

    def run() -> Timing:
        script = Path(__file__).with_name("time_peers.R")
        command = [Path(sys.executable).with_name("Rscript"), script, task, data.folder]
        seconds = float(subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE).stdout)
        return Timing(seconds, np.fromfile(data.folder / "result"))

    return run


def python(work: Callable[[], Any], describe: Callable[[Any], Array] = np.asarray) -> Contestant:
    """A Python call: the best of up to nine rounds, fewer once they have taken a second and a half."""

    def run() -> Timing:
        start = time.perf_counter()
        result = work()
        best = time.perf_counter() - start
        calls = max(1, int(0.02 / best))
        for _ in range(9):
            if time.perf_counter() - start > 1.5:
                break
            best = min(best, timeit.timeit(work, number=calls) / calls)
        time.sleep(0.2)  # Lets the BLAS threads stop spinning before the next contestant starts.
        return Timing(best, np.ravel(describe(result), order="F"))

    return run
