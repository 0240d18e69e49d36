import pandas as pd
import pytest

from nlpca_lib.studies.claims import Claim, ledger, verdict_from


@pytest.mark.parametrize(
    ("holds", "verdict"),
    [
        ([True, True], "reproduced"),
        ([True, False], "partly reproduced"),
        ([False, False], "not reproduced"),
        ([], "not testable"),
    ],
)
def test_verdict_counts_the_cases(holds, verdict):
    assert verdict_from(iter(holds)) == verdict


def test_a_verdict_that_changes_with_the_seed_is_unsettled():
    claims = [Claim("Landi", name, "1", "2", "reproduced", "A rule.", "Data.") for name in "abc"]
    seeds = pd.DataFrame({"claim": list("aabb"), "verdict": ["reproduced"] * 3 + ["not reproduced"]})
    rows = ledger(claims, seeds)
    assert rows.columns.tolist() == ["paper", "claim", "published", "measured", "verdict", "evidence"]
    assert rows["verdict"].tolist() == ["reproduced", "unsettled", "reproduced"]
    assert "A rule." in rows["evidence"][0] and "not reproduced" in rows["evidence"][1]
