"""The values that a training parameter may take, in the form that scikit-learn checks."""

from numbers import Integral, Real

from sklearn.utils._param_validation import Interval, validate_params

COUNT = Interval(Integral, 1, None, closed="left")
POSITIVE = Interval(Real, 0, None, closed="neither")
NOT_NEGATIVE = Interval(Real, 0, None, closed="left")
SHARE = Interval(Real, 0, 1, closed="left")

TRAINING = {
    "max_iter": [COUNT],
    "penalty": [NOT_NEGATIVE],
    "learning_rate": [POSITIVE],
    "decay": [NOT_NEGATIVE],
    "momentum": [SHARE],
}
check_training = validate_params(TRAINING, prefer_skip_nested_validation=False)
