"""A simulated stand-in for Landi et al.'s private cohort. It is no evidence about their patients."""

import numpy as np
import pandas as pd

# Means and SDs are about those of NHANES children. The paper does not define TTV, so it has no unit here.
# The loadings are set so that the first three components explain about 37.9, 29.4 and 16%, as published.
_VARIABLES = pd.DataFrame(
    {
        "FEV1": (98.0, 15.0, -0.48, 0.78, 0.0),
        "FVC": (100.0, 13.5, 0.10, 0.94, 0.0),
        "FEF25-75": (96.5, 27.0, -0.82, 0.25, 0.0),
        "FEV1/FVC": (85.0, 7.0, -0.87, -0.30, 0.0),
        "TTV": (0.0, 1.0, 0.10, 0.30, -0.20),
        "ln FeNO": (2.65, 0.87, 0.35, 0.0, 0.75),
    },
    index=["mean", "sd", "obstruction", "lung size", "inflammation"],
)


def simulate_cohort(
    n_rows: int = 89, curvature: float = 0.5, random_state: int | None = 0
) -> tuple[pd.DataFrame, pd.Series]:
    """Simulate children with the six variables of Landi et al. and about their spectrum.

    Three hidden factors drive the variables: airway obstruction, lung size and inflammation. The half of
    the children with the most obstruction and inflammation, plus noise, are labelled asthma. That sets the
    classes about twice as far apart as in NHANES: an assumption about a clinic, not a fit to the paper.

    Parameters
    ----------
    n_rows : int
        Number of children.
    curvature : float
        From 0 to 1: the correlation of lung size with the square of obstruction. At 0 the variables are
        jointly Gaussian, with no curve to find. The covariance is the same at every value.
    random_state : int or None
        Seed. With one seed, only the bend changes with `curvature`.

    Returns
    -------
    X : DataFrame of shape (n_rows, 6)
        FEV1, FVC and FEF25-75 in % of predicted, FEV1/FVC in %, TTV, and the logarithm of FeNO in ppb.
    y : Series
        "asthma" or "control".
    """
    if not 0 <= curvature <= 1:
        raise ValueError(f"curvature must lie between 0 and 1; got {curvature}.")
    rng = np.random.default_rng(random_state)
    obstruction, size, inflammation, luck = rng.normal(size=(4, n_rows))
    bend = (1 - obstruction**2) / np.sqrt(2)  # mean 0, variance 1, uncorrelated with obstruction
    size = np.sqrt(1 - curvature**2) * size + curvature * bend

    mean, sd, *by_factor = _VARIABLES.to_numpy()
    loadings = np.array(by_factor)
    noise = np.sqrt(1 - (loadings**2).sum(axis=0)) * rng.normal(size=(n_rows, len(mean)))
    standardised = np.column_stack([obstruction, size, inflammation]) @ loadings + noise

    liability = 0.75 * obstruction + 0.4 * inflammation + 0.53 * luck
    diagnosis = np.where(liability >= np.median(liability), "asthma", "control")
    X = pd.DataFrame(mean + sd * standardised, columns=_VARIABLES.columns)
    return X, pd.Series(diagnosis, name="diagnosis")
