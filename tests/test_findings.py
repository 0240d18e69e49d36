"""The README, the front page and the chapters give the ledger's verdicts, and the recorded numbers."""

import re
from pathlib import Path

import matplotlib
import nbformat
import pytest
from threadpoolctl import threadpool_limits

from nlpca_lib.paths import NOTEBOOKS
from nlpca_lib.studies.claims import load_ledger
from nlpca_lib.studies.pooling import load_study, pool, pool_by, rows_of
from nlpca_lib.studies.readings import OURS, POOLED, pool_readings
from nlpca_lib.studies.study import published_gain

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
FRONT_PAGE = nbformat.read(NOTEBOOKS / "00_overview.ipynb", 4).cells[0].source  # above every cell of code
LEDGER = load_ledger().set_index("id")
MAP, CURVE, PNN, _, LDA, KEEPS, PCA = POOLED


@pytest.fixture(scope="module")
def overview():
    """What the front page's cells define, as far as its key figure."""
    names = {}
    with matplotlib.rc_context(), threadpool_limits():  # a chapter sets both
        for cell in nbformat.read(NOTEBOOKS / "00_overview.ipynb", 4).cells:
            if cell.cell_type == "code":
                exec(cell.source.partition("\nshow(")[0], names)
            if "key-figure" in cell.metadata.get("tags", []):
                return names


def findings(page):
    """The text of each numbered finding, by the chapter and heading that it links to."""
    found = re.findall(r"(?m)^\d\. \*\*\[.*?\]\((?:notebooks/)?(.*)\)\*\*((?:\n   .*)+)", page)
    return {link: " ".join(text.split()) for link, text in found}


def outputs_under(link):
    """What a stored chapter shows between the linked heading and the next."""
    name, _, anchor = link.partition("#")
    outputs, heading = [], ""
    for cell in nbformat.read(NOTEBOOKS / name, 4).cells:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"(?m)^#+ (.+)$", cell.source)][-1]
        elif heading.replace(" ", "-") == anchor:
            outputs += [output.get("data", {}) for output in cell.outputs]
    return outputs


def readings(name, part="readings"):
    return pool_readings(name, part).set_index("reading")


def recorded(comparison, score, reading=OURS):
    rows = load_study("readings").query("reading == @reading")
    return pool(rows_of(rows, comparison, score, without=())["estimate"])


@pytest.mark.parametrize("page", [README, FRONT_PAGE], ids=["README", "front page"])
def test_each_finding_has_the_ledgers_verdict_and_links_to_a_figure(overview, page):
    found, verdicts = findings(page), LEDGER.set_index("link")["verdict"]
    assert set(LEDGER.loc[list(overview["QUESTIONS"]), "link"]) <= found.keys()
    for link, text in found.items():
        assert re.findall(r"\*Verdict: (.*)\.\*", text) == verdicts[verdicts.index == link].tolist()
        assert any("image/png" in output for output in outputs_under(link)), link


@pytest.mark.parametrize("row", list(LEDGER.itertuples()), ids=LEDGER.index)
def test_the_chapter_that_a_claim_links_to_gives_the_ledgers_verdict(row):
    shown = "".join(output.get("text/markdown", "") for output in outputs_under(row.link))
    assert f"{row.claim}.** Verdict: **{row.verdict}**" in shown


def test_every_number_in_the_readmes_findings_is_the_recorded_one(overview):
    confirmation = readings(MAP, "confirmation")
    expected = {name: [readings(name).loc[OURS, "figure"]] for name in overview["QUESTIONS"]}
    expected[MAP].insert(0, f"{published_gain():.1f}")
    expected[MAP] += ["89", readings(MAP).loc["89 rows", "figure"], confirmation.loc[OURS, "figure"]]
    expected[LDA].append(readings(LDA).loc["raw columns", "figure"])
    fitted, held_out, small = (
        f"{recorded('NLPCA - PCA', 'variance', reading):+.1f}"
        for reading in ("all rows reduced first", OURS, "89 rows")
    )
    expected[CURVE] = [fitted, held_out, "89", small, *expected[CURVE]]
    expected[KEEPS].append(readings(KEEPS).loc["tables like their own", "figure"])
    expected[PNN].append(readings(PNN).loc["a unit on every row", "figure"])
    expected["landi-beyond-straight"] = ["2", "000"]  # the steps of the reading "2,000 gradient steps"
    by_link = {LEDGER.loc[name, "link"]: figures for name, figures in expected.items()}
    control = f"{recorded('NLPCA - three components', 'map'):+.1f}"
    for link, text in findings(README).items():
        assert re.findall(r"[+-]?\d+(?:\.\d+)?(?: \(.*?\))?", text) == by_link.get(link, [control])
    tables = LEDGER["tables"]
    assert f"over {tables[MAP]} real medical tables ({tables[PNN]} for Bilgin" in README


def test_the_words_rest_on_the_recorded_results():
    """If one fails, reword the sentence about it in the README, the front page and the article."""
    assert readings(MAP)["estimate"].abs().max() < 1
    assert readings(MAP)["low"].max() < 0
    assert readings(MAP)["high"].max() < published_gain() - 2
    assert 2 <= readings(MAP, "confirmation").loc[OURS, "high"] < published_gain()
    straight = pool_by(load_study("control"), "shape").filter(like="straight, turned", axis=0)
    assert straight["low"].max() > published_gain()
    share_left = readings(CURVE).loc[OURS, "estimate"] / recorded("NLPCA - PCA", "variance").mean
    assert 0.25 < share_left < 0.42
    assert recorded("NLPCA - PCA", "variance", "89 rows").mean < 0
    assert readings(CURVE, "confirmation").loc["gradient descent", "verdict"] == "not reproduced"
    assert LEDGER.loc[KEEPS, "verdict"] == "reproduced"
    assert round(readings(PCA).loc[OURS, "estimate"]) == -1 and readings(PCA)["low"].min() < -2
    assert (
        readings(MAP).loc["89 rows", "verdict"] == readings(CURVE).loc["89 rows", "verdict"] == "inconclusive"
    )
    leads = readings(LDA).query("verdict == 'reproduced'").index
    assert leads.tolist() == ["raw columns", "more flexible kernels"]
    assert readings(LDA, "confirmation").loc["raw columns", "verdict"] == "not reproduced"
    assert readings(PNN).loc[OURS, "high"] < 0 < readings(PNN).loc["a unit on every row", "low"]


def test_each_thick_bar_is_the_interval_in_the_ledger(overview):
    ledger = load_ledger()
    for ax, name in zip(overview["plot_findings"](ledger).axes, overview["QUESTIONS"], strict=True):
        [ends] = ax.collections[0].get_segments()
        printed = ledger.set_index("id").loc[name, ["low", "high"]].tolist()
        assert ends[:, 0] == pytest.approx(printed, abs=0.051)


@pytest.mark.parametrize("verdict", ["not reproduced", "depends on the RBF network's design and the score"])
def test_the_figure_gives_the_ledgers_verdict_in_letters_that_a_phone_can_show(overview, verdict):
    figure = overview["plot_findings"](load_ledger().assign(verdict=verdict))
    for ax in figure.axes:
        assert verdict in " ".join(ax.get_title("left").split())
    phone, inches_per_point = 358, 1 / 72  # 390 pixels, less the page's margins
    smallest = min(text.get_fontsize() for ax in figure.axes for text in [*ax.texts, *ax.get_xticklabels()])
    assert smallest * inches_per_point * phone / figure.get_figwidth() >= 11
