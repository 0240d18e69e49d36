import pandas as pd
import pytest

from nlpca_lib.studies import landi_claims as rules
from nlpca_lib.studies.intervals import Interval

AHEAD, LEVEL = Interval(3, 1, 5), Interval(3, -1, 7)


@pytest.mark.parametrize(
    ("rule", "passes", "fails"),
    [
        (rules.rule_gradient_is_right, 1e-9, 1e-3),
        (rules.rule_gradient_is_right, 1e-9, float("nan")),
        (rules.rule_identity_gives_pca, 0.99999, 0.98),
        (rules.rule_two_units_suffice, 0.03, 0.3),
        (lambda lost: rules.rule_overfitting_is_prevented(lost, without=13, pca=3), 7, 9),
        (rules.rule_nlpca_is_ahead, AHEAD, LEVEL),
        (rules.rule_beyond_straight_data, 0.01, 0.3),
    ],
)
def test_each_rule_can_pass_and_fail(rule, passes, fails):
    assert rule([passes, passes]) == "reproduced"
    assert rule([passes, fails]) == "partly reproduced"
    assert rule([fails, fails]) == "not reproduced"


def test_fall_in_error_is_a_share_of_the_error_left_by_two_units():
    assert rules.fall_in_error(pd.DataFrame({2: [60, 60, 60], 4: [70, 70, -500]})) == 0.25
