import numpy as np
import pytest

from benchmarks import harness
from benchmarks.report import write_report


@pytest.mark.parametrize(
    ("our_error", "their_seconds", "verdict"), [(1, 3, "met"), (1, 1.5, "missed"), (2, 3, "missed")]
)
def test_a_target_needs_both_the_speed_and_the_quality(monkeypatch, our_error, their_seconds, verdict):
    monkeypatch.setattr(harness, "best_seconds", lambda *runs: [1, their_seconds, 1])
    case = harness.Comparison("work", lambda: our_error, "peer", lambda: 1, "error", float, np.less_equal, 2)
    assert verdict in harness.compare(case)["Target"]


def test_memory_that_is_freed_again_counts_towards_the_peak():
    assert harness.peak_megabytes(lambda: np.ones(10**6).sum()) == pytest.approx(8, abs=0.5)


def test_the_report_gives_the_power_of_growth(tmp_path):
    points = [{"work": "square", "rows": n, "seconds": n**2 / 1e4, "MB": n} for n in (10, 100)]
    assert "| 2.00 " in write_report(tmp_path, [], points, []).read_text(encoding="utf-8")
    assert (tmp_path / "growth.png").stat().st_size > 0
