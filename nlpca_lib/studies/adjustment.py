"""Take growth out of children's lung measurements, so that it does not become the first component."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LinearRegression

COVARIATES = ["age", "height", "male"]


class GrowthAdjustment(TransformerMixin, BaseEstimator):
    """The logarithm of each measurement, less what age, height and sex predict in the training rows.

    It takes the frame of ``load_dataset("nhanes")``. A result of -0.1 is about 10% below predicted.
    """

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        """Regress on the covariates; y is ignored."""
        self.regression_ = LinearRegression().fit(*_split(X))
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        """The residuals, one column for each measurement."""
        growth, measured = _split(X)
        return measured - self.regression_.predict(growth)


def _split(X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    age, height, male = X[COVARIATES].to_numpy().T
    growth = np.column_stack([age, np.log(height), male, age * male])
    return growth, np.log(X.drop(columns=COVARIATES).to_numpy())
