"""PCA and LDA in the feature space of a kernel (Bilgin et al., eq. 13-16). Chapter 4 derives both."""

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import null_space
from sklearn.utils import check_array, check_scalar
from sklearn.utils.validation import check_is_fitted

from ..numerics.axes import leading_eigenpairs, leading_signs
from ..numerics.checks import (
    are_positive,
    check_not_negative,
    labelled_rows,
    new_rows,
    require_memory,
    training_rows,
)
from ..numerics.gram import centred_kernel_eigenpairs, solve_centred_kernel
from ..numerics.kernels import Kernel
from ..numerics.landmarks import Landmarks
from ..numerics.samples import Examples
from ..numerics.threads import one_blas_thread
from .linear import Discriminants, Reduction

MAX_EXACT_ROWS = 8000  # 512 MB of kernel matrix
DEFAULT_LANDMARKS = 1000


@dataclass(repr=False, eq=False)
class _KernelProjection(Reduction):
    """What both reductions share: the kernel, Eq. (4.3), and the score of a row, Eq. (4.8).

    Put Eq. (4.5) into Eq. (4.8). The α of a direction sum to zero, so the two terms without x_i drop out, and
    the third is the same for every x. A row therefore scores Σ_i α_i k(x, x_i), which we call its *sum*, less
    the training rows' mean sum. The α are `dual_coef_`, the x_i are `landmarks_` and that mean is `offset_`.
    """

    n_components: int | None = None
    kernel: str = "rbf"
    gamma: float | None = None
    degree: int = 2
    coef0: float = 1

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Find the directions, as `fit_transform` does."""
        self.fit_transform(X, y)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Scores of the rows, of shape (n_rows, n_components), centred with the training mean."""
        sums = self._kernel.product(new_rows(self, X) - self._origin, self.landmarks_, self.dual_coef_)
        return sums - self.offset_  # Eq. (4.8)

    def _choose_kernel(self, X: np.ndarray) -> np.ndarray:
        """Check the settings and fix the kernel of Eq. (4.3). Returns the rows as the kernel sees them."""
        check_scalar(self.degree, "degree", Integral, min_val=1)
        if self.kernel == "poly" and not 0 <= self.coef0 < np.inf:
            raise ValueError(
                f"coef0 must be zero or positive; got {self.coef0}. "
                "Otherwise the kernel matrix has negative eigenvalues, and no feature space exists."
            )
        if self.gamma is not None and (np.ndim(self.gamma) or not are_positive(self.gamma)):
            raise ValueError(f"gamma must be a positive number or None; got {self.gamma!r}.")
        size = (X**2).mean(axis=0).sum() if self.kernel == "poly" else X.var(axis=0).sum()
        self.gamma_ = float(self.gamma or 1 / (size or 1))
        self._kernel = Kernel(self.kernel, self.gamma_, self.degree, self.coef0)
        # Centring does not change a linear kernel's scores, and saves their digits.
        self._origin = X.mean(axis=0) if self.kernel == "linear" else 0.0
        return X - self._origin

    def _choose_landmarks(self, X: np.ndarray) -> bool:
        """Keep the rows over which the sum of Eq. (4.8) will run. Returns whether that is all of them."""
        count = self.n_landmarks
        if count == "auto":
            count = None if len(X) <= MAX_EXACT_ROWS else DEFAULT_LANDMARKS
        if count is None or check_scalar(count, "n_landmarks", Integral, min_val=1) >= len(X):
            require_memory(len(X), 1, f"Use landmarks: n_landmarks={DEFAULT_LANDMARKS}.")
            self.landmarks_ = X
            return True
        require_memory(int(count), 7, f"Use fewer landmarks: n_landmarks={DEFAULT_LANDMARKS}.")
        self.landmarks_ = np.random.default_rng(self.random_state).choice(X, int(count), replace=False)
        return False

    def _keep(self, alpha: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """Store the directions, given the sums of the training rows, and return those rows' scores."""
        mean = sums.mean(axis=0)
        scores = sums - mean
        signs = leading_signs(scores.T)
        self.dual_coef_, self.offset_, self.n_components_ = alpha * signs, mean * signs, len(signs)
        return scores * signs


@dataclass(repr=False, eq=False)
class KernelPCA(_KernelProjection):
    """Principal components of the rows after a kernel has mapped them to its feature space.

    Asking for more components leaves the earlier ones unchanged. Each is signed so that its largest
    training score is positive. Components beyond those that the rows span are zero.

    Parameters
    ----------
    n_components : int or None, default=2
        None keeps every component that is not zero.
    kernel : {"rbf", "poly", "linear"}, default="rbf"
        exp(-gamma |a - b|²), (gamma a·b + coef0)^degree or a·b.
    gamma : float or None, default=None
        None follows the data's scale: one over the total variance, or for "poly" over the mean of |x|².
        On standardised columns both are 1 / n_features.
    degree : int, default=2
    coef0 : float, default=1
    n_landmarks : int, None or "auto", default="auto"
        Seek directions among this many random rows (Nyström's method). None is exact, and is refused if
        it cannot fit in memory. "auto" is exact up to 8,000 rows and takes 1,000 landmarks beyond.
    random_state : int or None, default=0
        Seeds the choice of landmarks; an exact fit does not depend on it.

    Attributes
    ----------
    gamma_ : float
    eigenvalues_ : ndarray of shape (n_components,)
        Of the centred kernel matrix: each is the sum of its component's squared training scores.
    landmarks_ : ndarray of shape (n_landmarks, n_features)
        The rows kept in order to score new ones: all of them, in an exact fit.
    dual_coef_ : ndarray of shape (n_landmarks, n_components)

    References
    ----------
    Schölkopf, Smola and Müller (1998), Nonlinear component analysis as a kernel eigenvalue problem.

    Examples
    --------
    >>> KernelPCA(1, kernel="linear").fit_transform([[0.0], [1.0], [5.0]]).round(2).ravel()
    array([-2., -1.,  3.])
    """

    n_components: int | None = 2
    n_landmarks: int | str | None = "auto"
    random_state: int | None = 0

    @one_blas_thread()
    def fit_transform(self, X: ArrayLike, y: object = None) -> np.ndarray:
        """Find the components of X and return its scores."""
        data = training_rows(self, X, ensure_min_samples=2)
        rows = self._choose_kernel(data)
        exact = self._choose_landmarks(rows)
        count = len(self.landmarks_) if self.n_components is None else self.n_components
        check_scalar(count, "n_components", Integral, min_val=1)
        if count > len(self.landmarks_):
            raise ValueError(f"n_components={count} exceeds the {len(self.landmarks_)} rows or landmarks.")

        if exact:
            values, vectors, means = centred_kernel_eigenpairs(rows, self._kernel, count)  # Eq. (4.7)
            # The axis v of Eq. (4.6) is never formed. Dividing by √λ gives it length 1.
            alpha = vectors / np.sqrt(np.where(values > 0, values, np.inf))
            sums = values * alpha + means @ alpha  # the scores K̃ α = λ α, plus the mean sum
        else:
            values, alpha = Landmarks(self.landmarks_, self._kernel).principal_axes(rows, count)
            sums = self._kernel.product(rows, self.landmarks_, alpha)

        count = self.n_components or max(int(np.count_nonzero(values)), 1)
        self.eigenvalues_ = values[:count]
        scores = self._keep(alpha[:, :count], sums[:, :count])
        self._mean = data.mean(axis=0)  # with the next line, the regression for inverse_transform
        self._loadings = scores.T @ (data - self._mean) / np.where(values > 0, values, 1)[:count, None]
        return scores

    def inverse_transform(self, X: ArrayLike) -> np.ndarray:
        """Rows estimated from their scores by least squares: PCA's reconstruction, for a linear kernel."""
        check_is_fitted(self)
        return check_array(X) @ self._loadings + self._mean


@dataclass(repr=False, eq=False)
class KernelLDA(_KernelProjection, Discriminants):
    """Fisher's discriminant directions in a kernel's feature space.

    Each direction maximises between-class scatter over within-class scatter plus a ridge, and is scaled
    so that the latter, per row, is one. Order and signs are fixed as in :class:`KernelPCA`.

    Parameters
    ----------
    n_components : int or None, default=None
        At most the number of classes minus one, which None asks for.
    kernel, gamma, degree, coef0, n_landmarks, random_state
        As in :class:`KernelPCA`.
    regularisation : float, default=3
        The ridge, in units of the mapped rows' total variance. Near zero, an RBF kernel sends each
        training class to a single point, whatever the labels, and new rows fall anywhere.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    eigenvalues_ : ndarray of shape (n_components,)
        The ratio that each direction reached.
    gamma_, landmarks_, dual_coef_
        As in :class:`KernelPCA`.

    References
    ----------
    Mika, Rätsch, Weston, Schölkopf and Müller (1999), Fisher discriminant analysis with kernels.

    Examples
    --------
    >>> scores = KernelLDA().fit_transform([[-3.0], [-0.1], [0.1], [3.0], [0.0]], list("abbab"))
    >>> (scores > 0).ravel().tolist()
    [True, False, False, True, False]
    """

    regularisation: float = 3
    n_landmarks: int | str | None = "auto"
    random_state: int | None = 0

    @one_blas_thread()
    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> np.ndarray:
        """Find the directions that part the classes y, and return the scores of X."""
        data, codes = labelled_rows(self, X, y, ensure_min_samples=2)
        rows, count = self._choose_kernel(data), self._count_components()
        check_not_negative("regularisation", self.regularisation)

        # The chapter's T has a column for each class, and one of them is redundant. Taking the mixtures of
        # the indicators that sum to zero both centres them and leaves one column fewer.
        sizes = np.bincount(codes)
        indicators = np.eye(len(sizes))[codes] / np.sqrt(sizes)
        T = indicators @ null_space([np.sqrt(sizes)])
        examples, kernel, ridge = Examples(rows, T, np.ones(len(T))), self._kernel, self.regularisation
        if self._choose_landmarks(rows):
            A, bias, fitted = solve_centred_kernel(examples, kernel, ridge, relative=True)  # Eq. (4.10)
            sums = fitted - bias  # K A
        else:  # the landmarks give few enough features to solve Eq. (4.9) itself
            A, _ = Landmarks(self.landmarks_, kernel).least_squares(examples, ridge, relative=True)
            sums = kernel.product(rows, self.landmarks_, A)

        # Fisher's directions are mixtures q of those solutions. T is centred, so Tᵀ K A equals Tᵀ K̃ A.
        shares, mixtures = leading_eigenpairs(T.T @ sums, count)  # s and q, Eq. (4.11)
        shares = shares.clip(0, 1 - 1e-12)
        found = shares > 1e-10 * shares[0] + 1e-14
        if not found.all():
            message = f"The class means span only {found.sum()} of {count} directions; the rest score zero."
            warnings.warn(message, stacklevel=2)
        self.eigenvalues_ = np.where(found, shares / (1 - shares), 0)  # between over within: J of Eq. (1.8)
        # Each direction's scatter within the classes, with its ridge, is s (1 - s). Scale it to 1 per row.
        mixtures = mixtures * np.sqrt(len(rows) / np.where(found, shares * (1 - shares), np.inf))
        return self._keep(A @ mixtures, sums @ mixtures)
