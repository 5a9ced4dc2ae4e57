"""The linreg command, from a file's bytes to what it prints."""

import json
import subprocess
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from contest import PROGRAMS, Array, Contest, Timing, Workload, python
from least_squares import Shape


def run_fit(file: Path) -> Timing:
    """GNU time starts the command, whose peak memory would otherwise begin at this process's."""
    command = ["time", "-f%M", str(PROGRAMS.parent / "linreg"), "fit", str(file), "--target", "y", "--json"]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    first = run()
    slopes = np.array(list(json.loads(first.stdout)["coefficients"].values()))
    seconds = min(timeit.repeat(run, number=1, repeat=9 if file.stat().st_size < 1e9 else 1))
    return Timing(seconds, slopes, int(first.stderr) / 1024)


def write_table(shape: Shape, decimals: int | None, file: Path) -> Array:
    """Returns the slopes of the numbers as they were written."""
    X, y = shape.generate().values()
    pl.DataFrame(X).with_columns(y=y).write_csv(file, float_precision=decimals)
    written = pl.read_csv(file).to_numpy()
    return np.asarray(np.linalg.lstsq(np.c_[np.ones(shape.n), written[:, :-1]], written[:, -1])[0][1:])


def fit(shape: Shape, decimals: int | None, folder: Path) -> Contest:
    file = folder / "table.csv"
    slopes = write_table(shape, decimals, file)

    def read_and_solve() -> Array:
        table = pl.read_csv(file).with_columns(one=1.0)
        X = table.drop("y").to_numpy()
        return np.asarray(np.linalg.solve(X.T @ X, X.T @ table["y"].to_numpy())[:-1])

    read_alone = python(lambda: pl.read_csv(file), lambda _: slopes)
    peers = {"polars, to read alone": read_alone} if decimals == 6 else {"polars and NumPy raw": python(read_and_solve)}
    return Contest(partial(run_fit, file), peers, lambda result: np.abs(result - slopes).max(), 1e-11)


def fit_long(copies: int, folder: Path) -> Contest:
    file = folder / "table.csv"
    slopes = write_table(Shape(1_000_000, 20), 6, file)
    rows = file.read_bytes().partition(b"\n")[2]
    with file.open("ab") as out:
        out.writelines([rows] * (copies - 1))
    ours = partial(run_fit, file)
    return Contest(ours, {}, lambda result: np.abs(result - slopes).max(), 1e-11, least_fault=0, most_megabytes=200)


def workloads() -> list[Workload]:
    return [
        Workload("CSV to coefficients, 1,000,000 x 21, 6 decimals, 200 MB", 2, partial(fit, Shape(1_000_000, 20), 6)),
        Workload("CSV to coefficients, 1,000,000 x 4, 17 digits", 1, partial(fit, Shape(1_000_000, 3), None)),
        Workload("CSV to coefficients, 20,000 x 258", 1, partial(fit, Shape(20_000, 257), 4)),
        Workload("CSV to coefficients, 2.2 GB", 0, partial(fit_long, 11)),
    ]
