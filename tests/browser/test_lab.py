"""The chapters in JupyterLab: as stored, and after Run All."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


@pytest.fixture
def open_notebook(page, lab):
    _, address, token = lab

    def open_(name):
        page.goto(f"{address}lab/workspaces/{name}/tree/{name}.ipynb?token={token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    yield open_
    page.evaluate("window.jupyterapp.serviceManager.sessions.shutdownAll()")


def run_all(page):
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
    assert "Traceback" not in page.locator(".jp-Notebook").inner_text()


def test_a_chapter_shows_stills_and_maths_and_after_a_run_live_sliders(page, open_notebook, chapter):
    cells = nbformat.read(chapter, as_version=4).cells
    stills = sum("image/png" in out.get("data", {}) for cell in cells for out in cell.get("outputs", []))
    equations = sum(cell.source.count("$$") for cell in cells if cell.cell_type == "markdown") // 2
    open_notebook(chapter.stem)

    expect(page.locator(".jp-RenderedImage img")).to_have_count(stills)
    expect(page.locator(".jp-MarkdownOutput mjx-container[display=true]")).to_have_count(equations)
    expect(page.locator("mjx-merror, mjx-mtext[style*=red]")).to_have_count(0)
    expect(page.locator(".jp-RenderedMarkdown p", has_text=re.compile(r"\$.*\\[a-z]+.*\$"))).to_have_count(0)
    expect(page.get_by_text("Error displaying widget")).to_have_count(0)

    count = sum(len(re.findall(r"\bexplore\(", cell.source)) for cell in cells if cell.cell_type == "code")
    if count:
        check_sliders(page, count)


def check_sliders(page, count):
    run_all(page)

    explorers = page.locator(".widget-vbox")
    expect(explorers.locator("img")).to_have_count(count)
    for explorer in explorers.all():
        picture, handle = explorer.locator("img"), explorer.locator(".noUi-handle")
        before, pixels = picture.get_attribute("src"), picture.screenshot()
        handle.press("ArrowLeft" if float(handle.get_attribute("aria-valuenow")) else "ArrowRight")
        expect(picture).not_to_have_attribute("src", before)
        picture.evaluate("image => image.decode()")
        assert picture.screenshot() != pixels


def test_a_users_text_stays_text(page, lab, open_notebook, awkward_notebook, awkward_text):
    nbformat.write(awkward_notebook, lab[0] / "awkward.ipynb")
    open_notebook("awkward")
    run_all(page)

    sentence, caption = page.locator(".jp-OutputArea-output.jp-RenderedMarkdown p").all()
    expect(sentence.locator("mjx-container")).to_have_count(1)  # our own maths, and none of theirs
    expect(sentence).to_contain_text(awkward_text)
    expect(caption).to_have_text(awkward_text)
    expect(page.locator(".jp-OutputArea-output td")).to_have_text(awkward_text)
    expect(page.locator(".jp-OutputArea-output :is(a, b, em)")).to_have_count(0)
