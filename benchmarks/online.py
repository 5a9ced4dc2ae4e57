"""Fixed sizes, rolling windows, groups and a stream."""

from functools import partial
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from statsmodels.regression.rolling import RollingOLS

from contest import Array, Contest, Data, Workload, native, python
from least_squares import Shape


def fixed(shape: Shape, task: str, folder: Path) -> Contest:
    data = Data(folder, shape.generate())
    X, y = (values.astype(np.float64) for values in data.arrays.values())
    expected = np.linalg.lstsq(sm.add_constant(X), y)[0]
    peers = {"Eigen, fixed size": native("time_eigen", task, data)}
    tolerance = 1e-12 if shape.dtype == "float64" else 1e-5
    return Contest(native("time_online", task, data), peers, lambda result: np.abs(result - expected).max(), tolerance)


def rolling(shape: Shape, window: int, folder: Path) -> Contest:
    data = Data(folder, shape.generate(), {"window": window})
    X, y = sm.add_constant(data.arrays["X"]), data.arrays["y"]
    ends = range(shape.n - 999, shape.n + 1)
    fresh = np.array([np.linalg.lstsq(X[end - window : end], y[end - window : end])[0][1:] for end in ends])
    peer = python(lambda: RollingOLS(y, X, window).fit(params_only=True).params, lambda params: params[-1000:, 1:])
    expected = fresh.ravel(order="F")
    ours = native("time_online", "rolling", data)
    return Contest(ours, {"statsmodels": peer}, lambda result: np.abs(result - expected).max(), 1e-12, peer_slack=1e-8)


def groups(shape: Shape, size: int, shuffled: bool, folder: Path) -> Contest:
    """Each group is centred, so that the peer is right with no intercept. It gets its rows in the order it likes."""
    arrays = shape.generate()
    ids = np.arange(shape.n) // size
    stacked_X, stacked_y = (np.ascontiguousarray(v).reshape(shape.n // size, size, -1) for v in arrays.values())
    stacked_X, stacked_y = stacked_X - stacked_X.mean(1, keepdims=True), stacked_y - stacked_y.mean(1, keepdims=True)
    order = np.random.default_rng(1).permutation(shape.n) if shuffled else np.arange(shape.n)
    X, y, ids = stacked_X.reshape(shape.n, -1)[order], stacked_y.ravel()[order], ids[order]
    data = Data(folder, {"X": np.asarray(X, order=shape.order), "y": y, "groups": ids})

    def batched() -> Array:
        rows = np.argsort(ids) if shuffled else slice(None)
        A, b = X[rows].reshape(stacked_X.shape), y[rows].reshape(stacked_y.shape)
        return np.asarray(np.linalg.solve(A.mT @ A, A.mT @ b))

    expected = np.linalg.lstsq(stacked_X[7], stacked_y[7])[0].ravel()
    peers = {"NumPy raw, batched": python(batched, lambda slopes: slopes[7])}
    ours, moved = native("time_online", "groups", data), X.nbytes + y.nbytes + ids.nbytes
    return Contest(ours, peers, lambda result: np.abs(result - expected).max(), 1e-12, moved)


def stream(rows: int, folder: Path) -> Contest:
    """The time includes making the rows. The noise leaves each slope a standard error of 3e-8."""
    slopes = np.linspace(-2, 2, 8)
    data = Data(folder, {"X": np.zeros((1, 1)), "y": slopes}, {"rows": rows})
    ours = native("time_online", "stream", data)
    return Contest(ours, {}, lambda result: np.abs(result[1:] - slopes).max(), 2e-7, least_fault=0, most_megabytes=64)


def workloads() -> list[Workload]:
    small = [Shape(50, 3, dtype="float32"), Shape(50, 3)]
    many = partial(Shape, 5_000_000, 4)
    return [
        *(Workload(f"fixed size {shape}", 0.5, partial(fixed, shape, "fixed")) for shape in small),
        *(Workload(f"fixed size {shape}, a row at a time", 0, partial(fixed, shape, "fixed_rows")) for shape in small),
        Workload("rolling, 100,000 x 5, window 250", 40, partial(rolling, Shape(100_000, 5), 250)),
        Workload("rolling, 30,000 x 17, window 2,000", 2, partial(rolling, Shape(30_000, 17), 2000)),
        Workload("100,000 groups of 50 x 4", 3, partial(groups, many(), 50, False)),
        Workload("100,000 groups of 50 x 4, row-major", 3, partial(groups, many("C"), 50, False)),
        Workload("100,000 groups of 50 x 4, shuffled", 2, partial(groups, many(), 50, True)),
        Workload("1,000 groups of 1,000 x 17", 2, partial(groups, Shape(1_000_000, 17), 1000, False)),
        Workload("stream of 1,000,000,000 x 8", 0, partial(stream, 10**9)),
    ]
