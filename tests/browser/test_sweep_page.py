"""A sweep's summary page, and the pages of its runs."""

from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from nlpca_tools.main import main

pytestmark = pytest.mark.browser
ENDING = """
from nlpca_lib.results import record
if 1 / (2 - seed) < 1:
    record("results", pd.DataFrame({"score": [seed]}))
"""


def test_failures_come_first_and_each_run_opens_as_a_page(page, tmp_path, awkward_notebook, awkward_text):
    notebook = deepcopy(awkward_notebook)
    notebook.cells[:0] = [new_code_cell("seed = 0", metadata={"tags": ["parameters"]})]
    notebook.cells += [new_markdown_cell(r"$$\frac{a}{b} \tag{1.1}$$"), new_code_cell(ENDING)]
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    (tmp_path / "sweep.yml").write_text("notebook: mine.ipynb\ngrid: {seed: [0, 1, 2]}")
    assert main(["batch", str(tmp_path / "sweep.yml"), "--out", str(tmp_path / "out")]) == 1

    page.goto((tmp_path / "out/index.html").as_uri())
    assert page.locator("h2").all_inner_texts() == ["Failures", "Runs", "Results"]
    expect(page.locator("td:nth-child(3)")).to_have_text(["ok", "ok, but recorded nothing", "failed"])
    for position, notices in enumerate([[], ["without recording anything"], ["ZeroDivisionError"]]):
        page.locator("td a").nth(position).click()
        expect(page.locator("h1").last).to_have_text("Awkward names")
        expect(page.locator(".notice")).to_have_count(len(notices))
        assert all(notice in page.locator(".notice").inner_text() for notice in notices)
        expect(page.locator("td")).to_have_text(awkward_text)
        expect(page.locator("blockquote")).to_have_text(awkward_text)
        expect(page.locator("mfrac")).to_be_visible()
        assert page.locator("img").evaluate("image => image.naturalWidth") > 0
        page.get_by_text("all the runs").click()
