"""The chapters in JupyterLab: as stored, after Run All, and saved and reopened."""

import io
import re
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from nlpca_tools.run.chapters import chapters

pytestmark = pytest.mark.browser
READY = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
CURRENT = "window.jupyterapp.shell.currentWidget?.context?.path"
OPEN = """async ([path, kernel]) => {
    const kernelPreference = {shouldStart: kernel, canStart: kernel};
    await window.jupyterapp.commands.execute('docmanager:open', {path, kernelPreference});
}"""
CLOSE_ALL = """async () => {
    const documents = [...window.jupyterapp.shell.widgets('main')].filter(widget => widget.context);
    for (const widget of documents) {
        await widget.context.ready;
        if (widget.sessionContext?.kernelPreference.shouldStart) await widget.sessionContext.shutdown();
        widget.dispose();
    }
}"""


@pytest.fixture(scope="module")
def lab(lab_server, new_page):
    """One JupyterLab for all the tests, as loading it takes seconds, and the notebook that it opened on."""
    folder, address = lab_server
    with new_page() as page:
        page.goto(address)
        page.wait_for_function(READY)
        yield SimpleNamespace(page=page, folder=folder, first=page.evaluate(CURRENT))


@pytest.fixture
def page(lab):
    lab.page.evaluate(CLOSE_ALL)
    return lab.page


def open_notebook(page, name, kernel=True):
    page.evaluate(OPEN, [f"{name}.ipynb", kernel])
    if kernel:
        page.wait_for_function(READY)


def run_all(page):
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
    assert "Traceback" not in page.locator(".jp-Notebook").inner_text()


def pixels(element):
    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("L").resize((60, 40)), float)


def test_lab_opens_on_the_overview_whose_verdicts_lead_to_their_evidence(page, lab):
    assert lab.first == "00_overview.ipynb"
    open_notebook(page, "00_overview", kernel=False)
    link = page.locator(".jp-OutputArea-output td a").first
    chapter = re.search(r"\d\d_\w+\.ipynb", link.get_attribute("href"))[0]
    link.click()
    page.wait_for_function(f"{CURRENT} === '{chapter}'")


def test_a_link_to_the_manual_opens_its_page_and_a_link_there_leads_back(page):
    open_notebook(page, "10_curve_test", kernel=False)
    page.locator(".jp-MarkdownOutput a[href*='docs/curvature.md']").first.click()
    page.locator(".jp-MarkdownViewer a[href*='10_curve_test.ipynb']").first.click()
    page.wait_for_function(f"{CURRENT} === '10_curve_test.ipynb'")


def test_each_stored_chapter_shows_its_stills_and_maths(page, lab):
    for chapter in chapters():
        notebook = nbformat.read(chapter, as_version=4)
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        # Lab takes longest over the code's editors, so one empty cell holds all the outputs.
        cells = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
        notebook.cells = [*cells, nbformat.v4.new_code_cell(outputs=outputs)]
        nbformat.write(notebook, lab.folder / f"stored_{chapter.name}")
        stills = sum("image/png" in output.get("data", {}) for output in outputs)
        equations = sum(cell.source.count("$$") for cell in cells) // 2
        open_notebook(page, f"stored_{chapter.stem}", kernel=False)
        counts = {
            page.locator(".jp-MarkdownOutput h1", has_text=cells[0].source.partition("\n")[0][2:]): 1,
            page.locator(".jp-RenderedImage img"): stills,
            page.locator(".jp-MarkdownOutput mjx-container[display=true]"): equations,
            page.locator("mjx-merror, mjx-mtext[style*=red]"): 0,
            page.locator(".jp-RenderedMarkdown p", has_text=re.compile(r"\$.*\\[a-z]+.*\$")): 0,
        }
        for elements, count in counts.items():
            expect(elements, chapter.name).to_have_count(count)
        page.evaluate(CLOSE_ALL)


def test_sliders_move_and_once_saved_and_reopened_show_their_figures(page, lab):
    notebook = nbformat.read(lab.folder / "01_linear_projections.ipynb", as_version=4)
    nbformat.write(notebook, lab.folder / "sliders.ipynb")
    count = sum(len(re.findall(r"\bexplore\(", cell.source)) for cell in notebook.cells)
    open_notebook(page, "sliders")
    run_all(page)
    explorers, figures = page.locator(".widget-vbox"), []
    expect(explorers.locator("img")).to_have_count(count)
    for explorer in explorers.all():
        picture, handle = explorer.locator("img"), explorer.locator(".noUi-handle")
        before = picture.get_attribute("src")
        figures.append(pixels(picture))
        handle.press("ArrowLeft" if float(handle.get_attribute("aria-valuenow")) else "ArrowRight")
        expect(picture).not_to_have_attribute("src", before)
        picture.evaluate("image => image.decode()")
        assert (pixels(picture) != figures[-1]).any()
    page.evaluate("window.jupyterapp.commands.execute('docmanager:save')")
    page.evaluate(CLOSE_ALL)

    open_notebook(page, "sliders")  # with a new kernel
    places = page.locator(".jp-OutputArea-output.jupyter-widgets")  # where Lab has found no widget
    expect(places).to_have_count(count)
    assert figures and explorers.count() == 0
    for place, figure in zip(places.all(), figures, strict=True):
        assert np.corrcoef(pixels(place).ravel(), figure.ravel())[0, 1] > 0.9


def test_a_silly_value_typed_by_hand_stops_run_all_with_one_sentence(page, lab):
    notebook = nbformat.read(lab.folder / "03_nlpca.ipynb", as_version=4)
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code"][:3]
    notebook.cells[0].source = re.sub(r"(?m)^noise = [\d.]+ ", "noise = -1 ", notebook.cells[0].source)
    nbformat.write(notebook, lab.folder / "silly.ipynb")
    open_notebook(page, "silly")
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').catch(() => null)")
    error = page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    expect(error).to_have_text(re.compile(r"^ValueError: Parameter 'noise' must be [^\n]*; got -1\.\s*$"))


def test_a_users_text_stays_text(page, lab, awkward_notebook, awkward_text):
    nbformat.write(awkward_notebook, lab.folder / "awkward.ipynb")
    open_notebook(page, "awkward")
    run_all(page)

    sentence, caption = page.locator(".jp-OutputArea-output.jp-RenderedMarkdown p").all()
    expect(sentence.locator("mjx-container")).to_have_count(1)  # our own maths, and none of theirs
    expect(sentence).to_contain_text(awkward_text)
    expect(caption).to_have_text(awkward_text)
    expect(page.locator(".jp-OutputArea-output td")).to_have_text(awkward_text)
    expect(page.locator(".jp-OutputArea-output :is(a, b, em)")).to_have_count(0)
