"""Lasso paths, cross-validation and sparse data."""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import PredefinedSplit

from contest import Array, Contest, Data, Workload, native, python, r_task
from least_squares import parameters

warnings.simplefilter("ignore", ConvergenceWarning)
TRUE_FEATURES = 20


def respond(X: Any, random: np.random.Generator) -> Array:  # noqa: ANN401
    """A centred response to a few of the columns, with a tenth of its variance noise."""
    true = np.zeros(X.shape[1])
    chosen = random.choice(X.shape[1], min(TRUE_FEATURES, X.shape[1]), replace=False)
    true[chosen] = random.standard_normal(len(chosen))
    y = X @ true
    y += y.std() / 3 * random.standard_normal(len(y))
    return np.asarray(y - y.mean())


@dataclass(frozen=True)
class Correlated:
    """Centred columns, each correlated with its neighbour."""

    n: int
    p: int
    correlation: float = 0.6

    def __str__(self) -> str:
        return f"{self.n:,} x {self.p:,}" + (f", correlation {self.correlation}" if self.correlation != 0.6 else "")

    def generate(self) -> dict[str, Array]:
        random = np.random.default_rng(0)
        X = random.standard_normal((self.p, self.n)).T
        for j in range(1, self.p):
            X[:, j] = self.correlation * X[:, j - 1] + np.sqrt(1 - self.correlation**2) * X[:, j]
        X -= X.mean(0)
        y = respond(X, random)
        top = np.abs(X.T @ y).max() / self.n
        return {"X": X, "y": y, "alphas": np.geomspace(top, top * (1e-2 if self.p > self.n else 1e-3), 100)}

    def limit(self, contest: Contest) -> Contest:
        return replace(contest, bytes_moved=8 * self.n * self.p, flops=self.n * self.p * min(self.n, self.p))


def lasso_objective(X: Any, y: Array, alphas: Array, result: Array) -> float:  # noqa: ANN401
    """The mean logarithm of the objectives along a path."""
    models = result.reshape(len(alphas), -1).T
    squares = np.mean((y[:, None] - X @ models[1:] - models[0]) ** 2, axis=0)
    return float(np.mean(np.log(squares / 2 + alphas * np.abs(models[1:]).sum(0))))


def lasso_path(shape: Correlated, folder: Path) -> Contest:
    data = Data(folder, shape.generate())
    X, y, alphas = data.arrays.values()
    work = partial(linear_model.lasso_path, X, y, alphas=alphas, copy_X=False)
    peers = {
        "scikit-learn": python(work, lambda path: np.vstack([np.zeros(len(alphas)), path[1]])),
        "glmnet": r_task("lasso", data),
    }
    objective = partial(lasso_objective, X, y, alphas)
    contest = Contest(native("time_linreg", "lasso_path", data), peers, objective, 1e-12, peer_slack=1e-2)
    return shape.limit(contest) if shape.n > shape.p else contest


def lasso_cv(shape: Correlated, folder: Path) -> Contest:
    """The peers stop short of each fold's minimum, so the error curves can agree only roughly."""
    data = Data(folder, shape.generate() | {"folds": np.random.default_rng(1).permutation(shape.n) % 10.0})
    X, y, alphas, folds = data.arrays.values()
    estimator = linear_model.LassoCV(alphas=alphas, cv=PredefinedSplit(folds), n_jobs=-1 if shape.p > shape.n else 1)
    first = python(partial(estimator.fit, X, y), lambda model: model.mse_path_.mean(1))()
    peers = {"scikit-learn": lambda: first, "glmnet": r_task("lasso_cv", data)}
    ours = native("time_linreg", "lasso_cv", data)
    contest = Contest(ours, peers, lambda curve: np.abs(curve / first.result - 1).max(), 1e-2, peer_slack=0.1)
    return shape.limit(contest) if shape.n > shape.p else contest


def ridge_cv(shape: Correlated, folder: Path) -> Contest:
    data = Data(folder, shape.generate() | {"alphas": np.geomspace(1e-2, 1e5, 50)})
    X, y, alphas = data.arrays.values()
    expected = linear_model.RidgeCV(alphas, store_cv_results=True).fit(X, y).cv_results_.mean(0)
    peers = {"scikit-learn": python(partial(linear_model.RidgeCV(alphas).fit, X, y), lambda _: expected)}
    ours = native("time_linreg", "ridge_cv", data)
    return shape.limit(Contest(ours, peers, lambda curve: np.abs(curve / expected - 1).max(), 1e-7))


def sparse(kind: str, strength: float, folder: Path) -> Contest:
    """For a lasso, `strength` is alpha as a share of the one that zeroes every coefficient."""
    random = np.random.default_rng(0)
    X = scipy.sparse.random_array((20_000, 100_000), density=1e-3, format="csc", rng=random)
    X.data = random.standard_normal(X.nnz)
    y = respond(X, random)
    alpha = strength * np.abs(X.T @ y).max() / len(y) if kind == "lasso" else strength
    layout = {"X": X.data[:, None], "rows": X.indices.astype(np.int32), "starts": X.indptr.astype(np.int32)}
    data = Data(folder, layout | {"y": y, "alphas": np.array([alpha])}, {"alpha": alpha})

    def objective(result: Array) -> float:
        if kind == "lasso":
            return lasso_objective(X, y, data.arrays["alphas"], result)
        return float(np.log(np.sum((y - X @ result[1:] - result[0]) ** 2) + alpha * np.sum(result[1:] ** 2)))

    estimator = linear_model.Lasso(alpha) if kind == "lasso" else linear_model.Ridge(alpha)
    peers = {"scikit-learn": python(partial(estimator.fit, X, y), parameters), "glmnet": r_task(kind, data)}
    return Contest(native("time_linreg", f"sparse_{kind}", data), peers, objective, 1e-12, peer_slack=1e-2)


def workloads() -> list[Workload]:
    tall, wide, small = Correlated(100_000, 200), Correlated(500, 20_000), Correlated(442, 10)
    paths = [tall, wide, replace(tall, correlation=0.95), replace(wide, correlation=0.95), small]
    return [
        *(Workload(f"lasso path, 100 alphas, {shape}", 2, partial(lasso_path, shape)) for shape in paths),
        *(
            Workload(f"lasso, 10-fold CV, {shape}", target, partial(lasso_cv, shape))
            for shape, target in [(tall, 25), (wide, 3), (small, 2)]
        ),
        *(
            Workload(f"ridge leave-one-out, 50 alphas, {shape}", target, partial(ridge_cv, shape))
            for shape, target in [(tall, 25), (wide, 2), (small, 2)]
        ),
        *(
            Workload(f"sparse 20,000 x 100,000, {kind}, alpha {alpha}", 2, partial(sparse, kind, strength))
            for kind, strength, alpha in [
                ("lasso", 0.1, "0.1 of top"),
                ("lasso", 0.01, "0.01 of top"),
                ("ridge", 1, "1"),
            ]
        ),
    ]
