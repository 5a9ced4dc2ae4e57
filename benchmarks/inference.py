"""Standard errors and robust fits."""

from functools import partial
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from sklearn import linear_model, svm

from contest import Array, Contest, Data, Workload, native, python, r_task
from least_squares import Shape, parameters


def errors(shape: Shape, robust: bool, folder: Path) -> Contest:
    data = Data(folder, shape.generate())
    X, y = sm.add_constant(data.arrays["X"]), data.arrays["y"]
    first = python(lambda: sm.OLS(y, X).fit(cov_type="HC3" if robust else "nonrobust").bse)()
    peers = {"statsmodels": lambda: first} | ({} if robust else {"R": r_task("errors", data)})
    ours = native("time_linreg", "hc3" if robust else "errors", data)
    return Contest(ours, peers, lambda result: np.abs(result / first.result - 1).max(), 1e-9)


def with_outliers(shape: Shape, folder: Path) -> Data:
    arrays = shape.generate()
    arrays["y"][::20] += 10 * np.random.default_rng(1).standard_t(3, len(arrays["y"][::20]))
    return Data(folder, arrays)


def huber(shape: Shape, folder: Path) -> Contest:
    """scikit-learn estimates the scale another way, so it can agree only roughly."""
    data = with_outliers(shape, folder)
    X, y = data.arrays.values()
    first = r_task("huber", data)()
    peers = {"MASS": lambda: first, "scikit-learn": python(lambda: linear_model.HuberRegressor().fit(X, y), parameters)}
    ours = native("time_linreg", "huber", data)
    return Contest(ours, peers, lambda result: np.abs(result - first.result).max(), 1e-4, peer_slack=0.1)


def hinges(shape: Shape, kind: str, folder: Path) -> Contest:
    data = with_outliers(shape, folder)
    X, y = data.arrays.values()

    def objective(result: Array) -> float:
        penalty = np.sum(result[1:] ** 2) / 2 if kind == "svr" else 0
        return float(np.log(np.abs(y - X @ result[1:] - result[0]).sum() + penalty))

    svr = python(lambda: svm.LinearSVR().fit(X, y), parameters)
    peers = {"scikit-learn": svr} if kind == "svr" else {"quantreg pfn": r_task("median", data)}
    return Contest(native("time_linreg", kind, data), peers, objective, 1e-12, peer_slack=1e-2)


def workloads() -> list[Workload]:
    large, small = Shape(100_000, 20), Shape(500, 5)
    return [
        Workload(f"OLS with standard errors, {large}", 15, partial(errors, large, False)),
        Workload(f"OLS with HC3 errors, {large}", 2, partial(errors, large, True)),
        Workload(f"Huber, {large}", 4, partial(huber, large)),
        Workload(f"Huber, {small}", 2, partial(huber, small)),
        Workload(f"median regression, {large}", 3, partial(hinges, large, "median")),
        Workload(f"median regression, {small}", 2, partial(hinges, small, "median")),
        Workload(f"LinearSVR, {large}", 2, partial(hinges, large, "svr")),
    ]
