"""Prints the peers' correct digits on NIST's reference regressions. The argument is the folder that holds them."""

import re
import sys
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from contest import Array

SETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", *(f"Wampler{k}" for k in range(1, 6))]


def digits(found: Array, certified: Array) -> float:
    return float(np.clip(-np.log10(max(np.abs(found / certified - 1).max(), 1e-15)), 0, 15))


def peers_on(file: Path) -> list[float]:
    """scikit-learn, statsmodels and raw normal equations."""
    lines = file.read_text().splitlines()
    parameters = dict(re.findall(r"^ +B(\d+) +(\S+) +\S+ *$", "\n".join(lines[:60]), re.MULTILINE))
    certified = np.array(list(parameters.values()), float)
    intercept = "0" in parameters
    table = np.loadtxt(lines[60:])
    y, X = table[:, 0], table[:, 1:]
    if X.shape[1] == 1:
        X = X ** np.arange(1, len(certified) - intercept + 1)
    A = sm.add_constant(X) if intercept else X
    model = LinearRegression(fit_intercept=intercept).fit(X, y)
    fits = [np.r_[[model.intercept_] * intercept, model.coef_], sm.OLS(y, A).fit().params]
    return [digits(found, certified) for found in [*fits, np.linalg.solve(A.T @ A, A.T @ y)]]


if __name__ == "__main__":
    for name in SETS:
        print(name, *(f"{value:.1f}" for value in peers_on(Path(sys.argv[1]) / f"{name}.dat")))
