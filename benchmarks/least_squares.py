"""Least squares, ridge, prediction and compile time."""

import subprocess
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import scipy.linalg
from sklearn.linear_model import LinearRegression, Ridge

from contest import PROGRAMS, Array, Contest, Contestant, Data, Timing, Workload, native, python


@dataclass(frozen=True)
class Shape:
    n: int
    p: int
    order: Literal["F", "C"] = "F"
    dtype: str = "float64"
    weighted: bool = False
    condition: float = 1  # Infinite for a repeated column.

    def __str__(self) -> str:
        hardness = "rank-deficient" if np.isinf(self.condition) else f"condition 1e{np.log10(self.condition):.0f}"
        notes = {"row-major": self.order == "C", "float": self.dtype == "float32", "weighted": self.weighted}
        notes[hardness] = self.condition > 1
        return ", ".join([f"{self.n:,} x {self.p:,}", *(note for note, holds in notes.items() if holds)])

    def generate(self) -> dict[str, Array]:
        """The columns are centred, so that the peers that fit no intercept can be right too."""
        random = np.random.default_rng(0)
        X = random.standard_normal((self.n, self.p))
        if np.isinf(self.condition):
            X[:, 1] = X[:, 0]
        elif self.condition > 1:
            rotation = np.linalg.qr(random.standard_normal((self.p, self.p)))[0]
            X = (X * np.geomspace(1, 1 / self.condition, self.p)) @ rotation
        y = X @ random.standard_normal(self.p) + random.standard_normal(self.n)
        weights = random.uniform(0.5, 2, self.n) if self.weighted else None
        arrays = {"X": X - np.average(X, 0, weights), "y": y - np.average(y, 0, weights), "weights": weights}
        return {k: np.asarray(v, self.dtype, order=self.order) for k, v in arrays.items() if v is not None}


def parameters(model: Any) -> Array:  # noqa: ANN401
    return np.append(model.intercept_, model.coef_)


def fit(shape: Shape, alpha: float, folder: Path) -> Contest:
    data = Data(folder, shape.generate(), {"alpha": alpha})
    X, y, weights = data.arrays["X"], data.arrays["y"], data.arrays.get("weights")
    wide = shape.p > shape.n

    def normal_equations() -> Array:
        A, b = (X, y) if weights is None else (X * np.sqrt(weights)[:, None], y * np.sqrt(weights))
        gram = A @ A.T if wide else A.T @ A
        gram[np.diag_indices_from(gram)] += alpha
        return np.asarray(A.T @ np.linalg.solve(gram, b) if wide else np.linalg.solve(gram, A.T @ b))

    def log_objective(result: Array) -> float:
        squares = (y - X @ result[1:].astype(np.float64) - result[0]) ** 2
        return float(
            np.log(np.sum(squares if weights is None else weights * squares) + alpha * np.sum(result[1:] ** 2))
        )

    def lapack(driver: str) -> Contestant:
        return python(
            lambda: scipy.linalg.lstsq(X, y, 1e-13, check_finite=False, lapack_driver=driver)[0], no_intercept
        )

    no_intercept = partial(np.append, 0)
    estimator = Ridge(alpha) if alpha > 0 else LinearRegression()
    peers = {"scikit-learn": python(lambda: estimator.fit(X, y, weights), parameters)}
    if shape.condition > 1e6:
        peers |= {"LAPACK QR": lapack("gelsy"), "LAPACK SVD": lapack("gelsd")}
    else:
        peers["NumPy raw"] = python(normal_equations, no_intercept)
    if shape.condition < 1e6 and not wide:
        peers["Eigen raw"] = native("time_eigen", "general", data)
        peers["Eigen raw, symmetric"] = native("time_eigen", "symmetric", data)
        peers["mlpack"] = native("time_mlpack", "least_squares", data)
    tolerance = 1e-9 if shape.dtype == "float64" else 1e-5
    flops = shape.n * shape.p * min(shape.n, shape.p) * X.itemsize / 8
    moved = sum(values.nbytes for values in data.arrays.values())
    return Contest(
        native("time_linreg", "ridge" if alpha > 0 else "ols", data), peers, log_objective, tolerance, moved, flops
    )


def other_form(task: str, shape: Shape, targets: int, folder: Path) -> Contest:
    """Several targets, or every other row of X where it lies. The raw peer leaves out the intercept, and so is off."""
    arrays = shape.generate()
    Y = np.asfortranarray(
        arrays["y"][:, None] + arrays["X"][:, : targets - 1].sum(1, keepdims=True) * np.arange(targets)
    )
    data = Data(folder, arrays | {"Y": Y}, {"targets": targets})
    rows = slice(None, None, 2 if task == "every_other_row" else 1)
    X, Y = arrays["X"][rows], Y[rows]
    expected = LinearRegression().fit(X, Y).coef_.ravel()
    peers = {
        "scikit-learn": python(lambda: LinearRegression().fit(X, Y).coef_.T),
        "NumPy raw": python(lambda: np.linalg.solve(X.T @ X, X.T @ Y)),
    }
    linreg = native("time_linreg", task, data)
    return Contest(linreg, peers, lambda result: np.abs(result - expected).max(), 1e-9, peer_slack=1e-3)


def against_easy_case(shape: Shape, folder: Path) -> Contest:
    """linreg's own time on well-conditioned data stands as the peer, once the real ones have vouched for the result."""
    (folder / "easy").mkdir()
    hard, easy = fit(shape, 0, folder), fit(replace(shape, condition=1), 0, folder / "easy")
    vouched = hard.peers["NumPy raw"]().result
    return replace(hard, peers={"linreg, easy": lambda: Timing(easy.linreg().seconds, vouched)})


def predict(shape: Shape, folder: Path) -> Contest:
    model = LinearRegression()
    model.coef_, model.intercept_ = np.linspace(-1, 1, shape.p, dtype=shape.dtype), 1
    data = Data(folder, shape.generate() | {"coefficients": model.coef_})
    X = data.arrays["X"]
    expected = X @ model.coef_.astype(np.float64) + 1
    peers = {"scikit-learn": python(lambda: model.predict(X))}
    linreg = native("time_linreg", "predict", data)
    tolerance = 1e3 * np.finfo(X.dtype).eps
    return Contest(linreg, peers, lambda result: np.abs(result - expected).max(), tolerance, X.nbytes + 8 * shape.n)


def compile_time(folder: Path) -> Contest:
    def build(name: str) -> Timing:
        flags = (PROGRAMS / "compile_flags.txt").read_text().splitlines()
        source = Path(__file__).parent / "compile_time" / f"{name}.cpp"
        times = []
        for _ in range(3):
            start = time.perf_counter()
            subprocess.run(["g++", "-std=c++20", "-O2", *flags, str(source), "-o", str(folder / name)], check=True)
            times.append(time.perf_counter() - start)
        return Timing(min(times), np.array([subprocess.run(folder / name, check=False).returncode]))

    return Contest(partial(build, "linreg"), {"Eigen QR": partial(build, "eigen")}, lambda status: status[0], 0)


def workloads() -> list[Workload]:
    targets = {(100, 4): 2, (10_000, 20): 2, (4_000_000, 8): 3, (1_000_000, 32): 3, (500_000, 100): 3}
    targets_by_shape: dict[tuple[int, int], float] = {**targets, (50_000, 1_000): 1.6}
    orders: tuple[Literal["F", "C"], ...] = ("F", "C")
    easy = {Shape(n, p, order): target for (n, p), target in targets_by_shape.items() for order in orders}
    for n, p in [(4_000_000, 8), (1_000_000, 32), (500_000, 100)]:
        easy |= {Shape(n, p, dtype="float32"): 3, Shape(n, p, weighted=True): 3}
    odd = [(30, 3), (1_000, 17), (1_024, 257), (10**7, 1), (10**7, 3), (2**20, 17), (2**18, 65), (8_192, 2_000)]
    easy |= {Shape(n, p): 1 for n, p in odd}
    tall = [Shape(10_000, 20), Shape(4_000_000, 8), Shape(1_000_000, 32), Shape(500_000, 100), Shape(50_000, 1_000)]
    hard = [replace(shape, condition=condition) for condition in (1e9, np.inf) for shape in tall]
    middling = [replace(shape, condition=1e5) for shape in tall]
    predicted = [Shape(1_000_000, 32, order) for order in orders]
    return [
        *(Workload(f"OLS {shape}", target, partial(fit, shape, 0)) for shape, target in easy.items()),
        *(Workload(f"OLS {shape}", 1 / 2.5, partial(against_easy_case, shape)) for shape in middling),
        *(Workload(f"OLS {shape}", 4, partial(fit, shape, 0)) for shape in hard),
        *(
            Workload(f"OLS {shape}, {note}", 1, partial(other_form, task, shape, targets))
            for task, shape, targets, note in [
                ("several_targets", Shape(1_000_000, 17), 5, "5 targets"),
                ("several_targets", Shape(100_000, 65), 50, "50 targets"),
                ("every_other_row", Shape(2_000_000, 17), 1, "every other row"),
                ("every_other_row", Shape(2_000_000, 17, "C"), 1, "every other row"),
            ]
        ),
        Workload("ridge 500 x 20,000", 2, partial(fit, Shape(500, 20_000), 1)),
        *(Workload(f"predict {shape}", 2, partial(predict, shape)) for shape in predicted),
        Workload("compile a one-fit program", 1, compile_time),
    ]
