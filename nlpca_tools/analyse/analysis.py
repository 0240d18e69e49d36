"""One analysis of a user's table, and the texts and tables that are handed over from it."""

import platform
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

import pandas as pd

from nlpca_lib import __version__
from nlpca_lib.datasets.tables import Table
from nlpca_lib.studies import pipelines

from . import comparison as rules
from . import giveaways
from .comparison import Comparison
from .prediction import Application, held_out_predictions, row_table
from .predictors import single_predictors
from .shape import Shape
from .wording import TEMPLATES, prose, with_references

_PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn")


@dataclass
class Analysis:
    """A table and what was fitted to it. There is no `comparison` without a label, nor `applied` without
    a second file.
    """

    table: Table
    shape: Shape
    comparison: Comparison | None = None
    applied: Application | None = None

    @cached_property
    def held_out(self) -> pd.DataFrame | None:
        """Each row's class and probabilities, from a method that has not seen it."""
        return self.comparison and held_out_predictions(self.table, self.comparison)

    @cached_property
    def predictors(self) -> pd.DataFrame | None:
        """`single_predictors`, with the `column` of each feature. None unless something was found."""
        if not self.comparison or not self.comparison.has_finding:
            return None
        found = single_predictors(self.comparison)
        return found.assign(column=found.feature.map(self.table.sources))

    def answer(self) -> str:
        """The findings in plain words, then whatever the reader must check before relying on them."""
        leaks = self.comparison and giveaways.find(self.comparison, self.table.sources)
        return prose("answer.md", leaks=leaks, **self._facts())

    def methods(self) -> str:
        """Markdown for a manuscript that is true of this run, with the works that it cites."""
        versions = {"Python": platform.python_version(), "nlpca-paper": __version__}
        versions |= {name: version(name) for name in _PACKAGES}
        return with_references(prose("methods.md", versions=versions, **self._facts()))

    def refit_code(self, file_name: str, options: dict[str, Any]) -> str:
        """A code block that reads the file with these options, and refits the chosen method."""
        return TEMPLATES.get_template("refit.md").render(self._facts(), file_name=file_name, options=options)

    def tables(self, identified: bool = False) -> dict[str, pd.DataFrame]:
        """The results by name. Unless `identified`, none of them holds anything that could name a person."""
        tables = {
            "results": (self.comparison or self.shape).results(),
            "loadings": self.shape.loadings(),
            "scores": row_table(self.table, [self.shape.scores, self.held_out], identified),
        }
        if identified and len(self.table.private_key):
            tables["private_key"] = self.table.private_key
        if self.applied:
            tables["new_scores"] = row_table(self.applied.rows, [self.applied.computed], identified)
            if self.applied.scores:
                tables["validation"] = self.applied.validation
        return tables

    def _facts(self) -> dict[str, Any]:
        """What the templates may speak of."""
        return vars(self) | {
            "rules": rules,
            "pipelines": pipelines,
            "predictors": self.predictors,
            "used": [column for column in self.table.columns if column.features],
            "adjusted_for": list(self.table.sources[self.shape.covariates].unique()),
        }
