"""Times linreg beside its peers and prints a Markdown table. Arguments pick workloads by words in their names."""

import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import sklearn
import threadpoolctl

import command
import features
import inference
import least_squares
import online
import penalties
from contest import PROGRAMS, Contest, Workload, run_json

NEAR_THE_LIMIT = 1.25


@dataclass
class Machine:
    bytes_per_second: float
    flops_per_second: float

    @staticmethod
    def measure() -> "Machine":
        runs = run_json(PROGRAMS / "time_machine", "--benchmark_format=json")
        rates = (max(r["items_per_second"] for r in runs if r["name"].startswith(kind)) for kind in ("bytes", "flops"))
        return Machine(*rates)

    def limit(self, contest: Contest) -> float:
        return max(contest.bytes_moved / self.bytes_per_second, contest.flops / self.flops_per_second)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


def compete(workload: Workload, machine: Machine) -> str:
    """Runs one workload and returns its row. A wrong result of linreg's ends the run."""
    with tempfile.TemporaryDirectory() as folder:
        contest = workload.prepare(Path(folder))
        peers = {name: peer() for name, peer in contest.peers.items()}
        ours = contest.linreg()
    faults = {name: contest.fault(timing.result) for name, timing in peers.items()}
    own_fault = contest.fault(ours.result)
    allowed = min(own_fault, contest.least_fault, *faults.values()) + contest.tolerance
    if not own_fault <= allowed:
        sys.exit(f"{workload.name}: linreg's result is wrong: {own_fault} against {faults}")

    right = sorted(
        (timing.seconds, name) for name, timing in peers.items() if faults[name] <= allowed + contest.peer_slack
    )
    times = [f"{name} {milliseconds(seconds)}" for seconds, name in right]
    times += [f"{name} wrong" for name in peers if not faults[name] <= allowed + contest.peer_slack]
    ratio = right[0][0] / ours.seconds if right else float("nan")
    share = machine.limit(contest) / ours.seconds
    fast = workload.target == 0 or ratio >= workload.target or share * NEAR_THE_LIMIT >= 1
    met = fast and (ours.megabytes or 0) < contest.most_megabytes
    targets = [f"{workload.target:g}x"] * (workload.target > 0)
    targets += [f"{contest.most_megabytes:g} MB"] * (contest.most_megabytes < math.inf)
    cells = [
        workload.name,
        milliseconds(ours.seconds),
        "; ".join(times),
        f"{ratio:.3g}x" if right else "",
        ", ".join(targets) + ("" if met else " **missed**"),
        f"{share:.0%}" if share > 0 else "",
        "" if ours.megabytes is None else f"{ours.megabytes:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def main(words: list[str]) -> None:
    machine = Machine.measure()
    blas = next(pool for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas")
    print(f"{machine.bytes_per_second / 1e9:.0f} GB/s, {machine.flops_per_second / 1e9:.0f} GFLOP/s in double.")
    print(f"scikit-learn {sklearn.__version__} on {blas['internal_api']} {blas['version']}", end=" ")
    print(f"({blas.get('architecture')} kernels, {blas['num_threads']} threads).\n")
    print("| Workload | linreg, ms | Peers, ms | Ratio | Target | Share of limit | Extra MB |")
    print("|---|--:|---|--:|--:|--:|--:|")
    for workload in (
        w for area in (least_squares, features, penalties, inference, online, command) for w in area.workloads()
    ):
        if not words or any(word in workload.name for word in words):
            print(compete(workload, machine), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
