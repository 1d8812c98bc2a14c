"""The numeric columns of the data sets that come with statsmodels and scikit-learn."""

import pkgutil
from functools import cache
from importlib import import_module

import numpy as np


@cache
def real_columns():
    """Each column of 15 or more values that are not all equal, by name."""
    import sklearn.datasets
    import statsmodels.datasets

    packages = [each.name for each in pkgutil.iter_modules(statsmodels.datasets.__path__) if each.ispkg]
    modules = {name: import_module(f"statsmodels.datasets.{name}") for name in packages if name != "tests"}
    tables = {name: module.load_pandas().data for name, module in modules.items()}
    for name in ("iris", "wine", "breast_cancer", "linnerud"):
        tables[name] = getattr(sklearn.datasets, f"load_{name}")(as_frame=True).frame
    tables["diabetes"] = sklearn.datasets.load_diabetes(as_frame=True, scaled=False).frame
    columns = {
        f"{name}.{heading}": column.dropna().to_numpy(float)
        for name, table in tables.items()
        for heading, column in table.select_dtypes("number").items()
    }
    return {name: x for name, x in columns.items() if x.size >= 15 and np.ptp(x)}


def contradiction(curve, x):
    """How far the curve's cumulative share lies from the data's, over the distance that chance exceeds once in 100."""
    values, counts = np.unique(x, return_counts=True)
    upper = counts.cumsum() / x.size
    between = np.abs(curve.cdf((values[1:] + values[:-1]) / 2) - upper[:-1]).max()
    own = curve.cdf(values)
    at = np.maximum(own - upper, upper - counts / x.size - own).max()
    return max(between, at) / max(1.63 / x.size**0.5, 0.05)
