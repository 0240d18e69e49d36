import numpy as np
import pandas as pd
import pytest

from benchmarks import harness, tricks
from benchmarks.report import comparison_row, growth_table, write_section
from nlpca_lib.numerics import samples


@pytest.mark.parametrize(
    ("our_error", "their_seconds", "verdict"), [(1, 3, "met"), (1, 1.5, "missed"), (2, 3, "missed")]
)
def test_a_target_needs_both_the_speed_and_the_quality(monkeypatch, our_error, their_seconds, verdict):
    monkeypatch.setattr(harness, "best_seconds", lambda *works: [1, their_seconds])
    case = harness.Comparison("work", lambda: our_error, "peer", lambda: 1, "error", float, np.less_equal, 2)
    assert verdict in comparison_row(case, harness.compare(case))["Speed-up"]


def test_memory_that_is_freed_again_counts_towards_the_peak():
    assert harness.traced(lambda: np.ones(10**6).sum())[1] == pytest.approx(8, abs=0.5)


def test_the_report_gives_the_power_of_growth():
    points = pd.DataFrame({"work": "square", "rows": n, "seconds": n**2 / 1e4, "MB": n} for n in (10, 100))
    assert "|2.00|" in growth_table(points)


def test_measuring_one_section_again_leaves_the_others(tmp_path):
    page = tmp_path / "performance.md"
    for title, text in [("Second", "stale"), ("First", "kept"), ("Second", "fresh")]:
        write_section(page, ["First", "Second"], title, text)
    assert page.read_text(encoding="utf-8").endswith("## First\n\nkept\n\n## Second\n\nfresh\n")


@pytest.mark.slow
def test_every_trick_gives_the_answer_of_the_plain_way(monkeypatch):
    monkeypatch.setattr(samples, "MAX_SEARCH_ROWS", 500)
    for case in tricks.comparisons(n_searched=1000):
        theirs = 100 if case.measure == tricks.AGREEMENT else case.quality(case.theirs())
        assert case.equal(case.quality(case.ours()), theirs), case.work
