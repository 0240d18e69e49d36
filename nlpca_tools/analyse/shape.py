"""The shape of a user's table: a line, a curve and a map, none of which is told the labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from nlpca_lib.classifiers.som import SOM
from nlpca_lib.datasets.tables import Table
from nlpca_lib.reduction.linear import PCA
from nlpca_lib.reduction.nlpca import NLPCA
from nlpca_lib.studies.adjustment import CovariateAdjustment
from nlpca_lib.studies.causes import Curvature, explain_curvature

MAX_FITTED_ROWS = 5000
MAP_SHAPE = (6, 9)
PERCENTILES = (5, 25, 50, 75, 95)
_FITTED_VALUES = 600_000
_WIDE_TABLE_ROWS = 400


def row_budget(n_features: int, max_rows: int) -> int:
    """Rows to fit to: fewer in a wide table, whose decompositions grow with the square of its rows."""
    return min(max_rows, max(_WIDE_TABLE_ROWS, _FITTED_VALUES // n_features))


class Shape:
    """Two principal components, two NLPCA modes and a Kohonen map, fitted to standardised columns.

    Attributes
    ----------
    columns : list of str
        The features used: those with more than two values, if there are at least two such.
    sample : DataFrame
        The rows fitted to, less any covariates: all that hold a value, or a random part of them.
    filled : ndarray
        Those rows, standardised, with their gaps filled by NLPCA.
    curvature : Curvature or None
        Whether and why the table bends. None if features with two values had to take part.
    bends : bool
        Whether the test and NLPCA's own fit both find a bend.
    gain : Interval or None
        If it `bends`: the held-out variance that the curve keeps beyond a line, in percentage points.
    line : NLPCA or PCA
        What to draw: the curve if it `bends`, and the first principal component if not.
    scores : DataFrame
        What `place` gives for every row of the table.
    """

    def __init__(
        self, table: Table, covariates: Sequence[str] = (), seed: int = 0, max_rows: int = MAX_FITTED_ROWS
    ) -> None:
        self.covariates, self.seed = list(covariates), seed
        # A yes/no column splits any cloud in two, which would pass for a curve.
        counts = table.X.dropna(subset=self.covariates).drop(columns=self.covariates).nunique()
        graded = counts[counts > 0] > 2
        self.columns = list(graded.index[graded] if graded.sum() >= 2 else graded.index)
        self._adjustment = None
        if covariates:
            self._adjustment = CovariateAdjustment(covariates).set_output(transform="pandas").fit(table.X)
        measured = self._measured(table.X)
        observed = measured.notna().to_numpy()
        budget = row_budget(len(self.columns), max_rows)
        drawn = np.random.default_rng(seed).permutation(np.flatnonzero(observed.any(axis=1)))[:budget]
        if len(drawn) == budget:
            drawn = np.append(drawn, observed.argmax(axis=0))  # a sample must show every column
        self.sample = measured.iloc[np.unique(drawn)]
        y, groups = (None if each is None else each[self.sample.index] for each in (table.y, table.groups))

        self.scaler = StandardScaler().fit(measured.to_numpy())
        standard = self.scaler.transform(self.sample.to_numpy())
        self.nlpca = NLPCA(2, random_state=seed).fit(standard, groups=groups)
        self.filled = self.nlpca.impute(standard)
        self.pca = PCA(2).fit(self.filled)
        self.som = SOM(MAP_SHAPE, "hexagonal", random_state=seed).fit(self.filled)
        self.scores = self.place(table.X)
        self.curvature: Curvature | None = None
        if graded.sum() >= 2:
            self.curvature = explain_curvature(self.sample, y, groups=groups, random_state=seed)
        self.bends = bool(self.curvature and self.curvature.cause != "straight" and self.nlpca.curved_[0])
        # Measured now, and not on first use, so that it runs beside the comparison in another process.
        self.gain = self.curvature.gain_over_pca if self.curvature and self.bends else None
        self.line = self.nlpca if self.bends else PCA(1).fit(self.filled)

    def place(self, X: pd.DataFrame) -> pd.DataFrame:
        """Both pairs of components and the unit of the map, for each row that holds a value."""
        measured = self._measured(X).dropna(how="all")
        scores = pd.DataFrame(np.nan, X.index, ["PC1", "PC2", "NLPC1", "NLPC2", "map_row", "map_column"])
        if len(measured):
            rows = self.nlpca.impute(self.scaler.transform(measured.to_numpy()))
            units = np.column_stack(np.divmod(self.som.winners(rows), MAP_SHAPE[1])) + 1
            scores.loc[measured.index] = np.hstack(
                [self.pca.transform(rows), self.nlpca.transform(rows), units]
            )
        return scores.astype({"map_row": "Int64", "map_column": "Int64"})

    def results(self) -> pd.DataFrame:
        """The share of the fitted rows' variance that each reduction keeps, by dimension."""
        standard = self.scaler.transform(self.sample.to_numpy())
        flat = [
            self.pca.inverse_transform(self.pca.transform(self.filled) * kept) for kept in ([1, 0], [1, 1])
        ]
        whole = np.nansum((standard - np.nanmean(standard, axis=0)) ** 2)
        shares = [1 - np.nansum((standard - rebuilt) ** 2) / whole for rebuilt in flat]
        shares += list(self.nlpca.explained_variance_ratio_.cumsum())
        names = ["PCA", "PCA", "NLPCA", "NLPCA"]
        return pd.DataFrame({"reduction": names, "dimension": [1, 2, 1, 2], "variance_kept": shares})

    def loadings(self) -> pd.DataFrame:
        """Each column's weight in both principal components, and its slope at five places on the curve."""
        places = np.nanpercentile(self.scores.NLPC1, PERCENTILES)
        slopes = self.nlpca.loadings(places[:, None])[:, 0]
        names = ["PC1", "PC2", *(f"NLPC1_at_percentile_{each}" for each in PERCENTILES)]
        index = pd.Index(self.columns, name="column")
        return pd.DataFrame(np.vstack([self.pca.components_, slopes]).T, index, names).reset_index()

    def _measured(self, X: pd.DataFrame) -> pd.DataFrame:
        return (self._adjustment.transform(X) if self._adjustment else X)[self.columns]
