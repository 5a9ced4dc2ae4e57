"""Gradient descent, transformers and pipelines."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import preprocessing
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler

from contest import Array, Contest, Data, Workload, native, python
from least_squares import Shape

CHECKED_ROWS = 1000


def agreement(data: Data, task: str, peer: str, work: Callable[[], Any], describe: Callable[[Any], Array]) -> Contest:
    """A contest in which linreg must get what the peer gets."""
    expected = np.ravel(describe(work()), order="F")
    peers = {peer: python(work, describe)}
    return Contest(native("time_linreg", task, data), peers, lambda result: np.abs(result - expected).max(), 1e-9)


def descent(shape: Shape, folder: Path) -> Contest:
    rate = 0.005  # Slow enough that neither side has converged before its last step.
    data = Data(folder, shape.generate(), {"rate": rate})
    X, y = data.arrays["X"], data.arrays["y"]

    def steps() -> Array:
        w, b = np.zeros(shape.p), 0.0
        for _ in range(1000):
            residuals = X @ w + (b - y)
            w -= rate / shape.n * (X.T @ residuals)
            b -= rate * residuals.mean()
        return np.append(b, w)

    return agreement(data, "descent", "NumPy", steps, np.asarray)


def cubic_ridge(shape: Shape, folder: Path) -> Contest:
    data = Data(folder, shape.generate())
    X, y = data.arrays["X"], data.arrays["y"]
    steps = PolynomialFeatures(3, include_bias=False, order="F"), StandardScaler(copy=False), Ridge(copy_X=False)
    fit = partial(make_pipeline(*steps).fit, X, y)
    return agreement(data, "cubic_ridge", "scikit-learn", fit, lambda model: model.predict(X[:CHECKED_ROWS]))


@dataclass
class Step:
    """`values` turns normal numbers into the kind that the step takes."""

    name: str
    peer: Any
    columns: int = 32
    values: Callable[[Array], Array] = np.asarray
    target: float = 2


def transform(step: Step, shape: Shape, folder: Path) -> Contest:
    arrays = shape.generate()
    data = Data(folder, arrays | {"X": step.values(arrays["X"])})
    work = partial(step.peer.fit_transform, data.arrays["X"])
    return agreement(data, step.name, "scikit-learn", work, lambda result: result[:CHECKED_ROWS])


def with_gaps(X: Array) -> Array:
    return np.where(np.abs(X) < 0.1, np.nan, X)


def workloads() -> list[Workload]:
    steps = [
        Step("StandardScaler", StandardScaler(), target=3),
        Step("MeanNormalizer", FunctionTransformer(lambda X: (X - X.mean(0)) / np.ptp(X, 0))),
        Step("MinMaxScaler", preprocessing.MinMaxScaler()),
        Step("MaxAbsScaler", preprocessing.MaxAbsScaler()),
        Step("PolynomialFeatures", PolynomialFeatures(include_bias=False, order="F"), 8),
        Step("Product", FunctionTransformer(lambda X: np.column_stack([X, X[:, 0] * X[:, 1]])), 8),
        Step("Log", FunctionTransformer(np.log, validate=True), 8, np.abs),
        Step("Sqrt", FunctionTransformer(np.sqrt, validate=True), 8, np.abs),
        Step("MapValues", FunctionTransformer(lambda X: X * X + 1, validate=True), 8),
        Step("AddColumn", FunctionTransformer(lambda X: np.column_stack([X, X[:, 0] - X[:, 1]])), 8),
        Step("OneHotEncoder", preprocessing.OneHotEncoder(sparse_output=False), 4, np.round),
        Step("Imputer, mean", SimpleImputer(), 8, with_gaps),
        Step("Imputer, median", SimpleImputer(strategy="median"), 8, with_gaps),
        Step("OnColumns", make_column_transformer((StandardScaler(), [0, 1, 2, 3]), remainder="passthrough"), 8),
    ]
    shaped = [(step, Shape(1_000_000, step.columns)) for step in steps] + [(steps[0], Shape(1_000_000, 32, "C"))]
    return [
        Workload("gradient descent, 1,000 steps, 100,000 x 20", 100, partial(descent, Shape(100_000, 20))),
        Workload("degree 3, scale, ridge; 200,000 x 10", 12, partial(cubic_ridge, Shape(200_000, 10))),
        *(Workload(f"transform: {s.name}, {shape}", s.target, partial(transform, s, shape)) for s, shape in shaped),
    ]
