"""The book, opened from disk with no kernel and no network, and its PDF."""

import html
import re
import shutil
from copy import deepcopy
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from pypdf import PdfReader

import nlpca_lib
from nlpca_lib.paths import NOTEBOOKS
from nlpca_lib.results import BOOK_SWITCH
from nlpca_lib.studies.claims import load_ledger
from nlpca_tools.book import pdf
from nlpca_tools.book.site import run_sphinx
from nlpca_tools.run.chapters import OVERVIEW, chapters
from nlpca_tools.run.execute import execute

pytestmark = pytest.mark.browser
EXPLORER = """
from nlpca_lib.display import explore
def draw(width):
    figure, ax = plt.subplots(figsize=(3, 2))
    ax.plot([0, width])
    return figure
explore(draw, "Lines.", width=[1, 2])
"""


@pytest.fixture(scope="module")
def tab(new_page):
    """One page for all the tests, as a new one takes over a second, and a list of what goes wrong on it."""
    faults = []

    def failed(request):
        if request.failure != "net::ERR_ABORTED":  # as when a test has moved on to another page
            faults.append(f"{page.url}: {request.url}")

    with new_page() as page:
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        page.on("requestfailed", failed)
        yield page, faults


@pytest.fixture
def page(tab):
    """Any error on a page, and any file that it cannot load, fails the test that visits it."""
    page, faults = tab
    size = page.viewport_size
    faults.clear()
    yield page
    page.goto("about:blank")
    page.unroute_all()
    page.set_viewport_size(size)
    page.emulate_media(media="null", color_scheme="light")
    assert faults == []


def visit(page, file):
    page.goto(file.as_uri())
    page.evaluate("window.MathJax?.startup?.promise")


@pytest.fixture
def without_maths(page):
    """Setting the maths takes most of a page's time, so tests of other things leave it out."""
    page.route("**/tex-svg-full.js*", lambda route: route.fulfill(body=""))


def page_of(book, chapter):
    return book / ("index.html" if chapter.stem == OVERVIEW else f"{chapter.stem}.html")


def target_of(file, link):
    """The file that a link in `file` leads to, or None if it is on the web, and the anchor there."""
    address = urlsplit(urljoin(file.as_uri(), link))
    return Path(url2pathname(address.path)) if address.scheme == "file" else None, unquote(address.fragment)


def test_a_chapter_shows_its_maths_numbers_sliders_and_described_figures_on_a_phone_too(page, book, chapter):
    cells = nbformat.read(chapter, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    visit(page, page_of(book, chapter))

    assert page.locator("article .equation").count() >= prose.count("$$") // 2
    assert page.locator("article .equation > a").count() == prose.count(r"\tag")
    assert page.locator("article .math:not(:has(mjx-container))").count() == 0
    assert page.locator("[data-mml-node=merror], [data-mml-node=mtext][fill=red]").all_text_contents() == []
    assert page.locator("article p", has_text=re.compile(r"\$.*\$")).all_inner_texts() == []
    assert page.locator("article details:not(.hide)").count() == prose.count("<details>")
    pictures = page.locator("article img").evaluate_all("all => all.map(i => [i.alt, i.naturalWidth])")
    assert all(width and not alt.startswith("<Figure") for alt, width in pictures)
    numbers = [f"Figure {int(chapter.name[:2])}.{n + 1}." for n in range(page.locator(".picture").count())]
    assert page.locator("blockquote strong", has_text=re.compile(r"^Figure ")).all_inner_texts() == numbers
    assert page.locator("article .cell").first.locator("pre:visible").count() == 0
    assert str(NOTEBOOKS.parent) not in page.content()

    for explorer in page.locator(".explorer").all():
        seen = set()
        for key in ("Home", "End"):
            explorer.locator("input").press(key)
            shown = explorer.locator("img:visible")
            expect(shown).to_have_count(1)
            expect(explorer.locator("output")).to_have_text(shown.locator("..").get_attribute("data-label"))
            seen.add((book / shown.get_attribute("src")).read_bytes())
        assert len(seen) == 2

    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("article details").evaluate_all("all => all.forEach(each => each.open = true)")
    formulas = page.locator("article mjx-container > svg").evaluate_all("""all => all.map(svg => {
        const box = svg.getBoundingClientRect();
        const inside = svg.closest('table:not(.cards)') || (box.left >= 0 && box.right <= 390);
        const scale = svg.closest('.equation') ? box.width / svg.width.baseVal.value : 1;
        return [svg.parentNode.textContent, Boolean(inside) && scale > 0.65];
    })""")
    assert [formula for formula, legible in formulas if not legible] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    cells = page.locator("table.cards tbody :is(td, th):visible")
    assert cells.evaluate_all("all => all.every(cell => cell.offsetWidth > 280)")


def test_on_a_phone_nothing_widens_the_manual(page, book, without_maths):
    page.set_viewport_size({"width": 390, "height": 800})
    for file in [book / "api.html", *book.glob("docs/*.html")]:
        visit(page, file)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, file.name


def test_the_page_follows_dark_mode(page, book, without_maths):
    page.emulate_media(color_scheme="dark")
    visit(page, book / "index.html")
    red = r"(element, name) => Number(getComputedStyle(element)[name].match(/\d+/)[0])"
    assert page.locator("body").evaluate(red, "backgroundColor") < 60
    assert page.locator(".cell_output td").first.evaluate(red, "color") > 180


def test_a_chapter_downloads_as_a_notebook_and_a_figure_opens_at_full_size(page, book, without_maths):
    visit(page, book / "02_delta_rule.html")
    assert page.locator(".explorer").count() > 0  # so the test of each chapter has moved a slider
    with page.expect_download() as download:
        page.get_by_text("Download this chapter").click()
    assert download.value.suggested_filename == "02_delta_rule.ipynb"
    copy, chapter = (
        nbformat.read(download.value.path(), 4),
        nbformat.read(NOTEBOOKS / "02_delta_rule.ipynb", 4),
    )
    assert [cell.source for cell in copy.cells] == [cell.source for cell in chapter.cells]

    page.locator(".picture img:visible").first.click()
    page.wait_for_url("**/figures/2.1.png")


def test_a_mention_of_an_equation_leads_to_it(page, book):
    visit(page, book / "index.html")
    page.get_by_role("link", name="(2.12)").first.click()
    expect(page.locator(".equation > a:target")).to_have_text("(2.12)")
    page.evaluate("window.MathJax.startup.promise")
    expect(page.locator(".equation > a:target")).to_be_in_viewport()


def test_each_verdict_leads_to_the_section_that_states_its_claim(book):
    parsed = cache(lambda file: BeautifulSoup(file.read_bytes(), "html.parser"))
    for file in (book / "index.html", book / "15_what_held_up.html"):
        links = {link.text: link["href"] for link in parsed(file).select(".cell_output a")}
        for claim in load_ledger()["claim"]:
            target, anchor = target_of(file, links[claim])
            assert f"Claim: {claim}" in parsed(target).find("section", id=anchor).text


def test_no_link_is_dead(book):
    texts = {file: file.read_text("utf-8") for file in book.rglob("*.html") if "_static" not in file.parts}
    anchors = {file: set(re.findall(r'\sid="([^"]*)"', text)) for file, text in texts.items()}
    links = {
        target_of(file, html.unescape(link))
        for file, text in texts.items()
        for link in re.findall(r'<a\s[^>]*?href="([^"]*)"', text)
    }
    local = [(file, anchor) for file, anchor in links if file]
    assert len(local) > len(texts)
    for file, anchor in local:
        assert anchor in anchors[file] if anchor else file.is_file(), (file, anchor)


def test_the_reference_has_the_public_names_and_no_others(book):
    reference = (book / "api.html").read_text(encoding="utf-8")
    assert all(f'id="nlpca_lib.{name}"' in reference for name in nlpca_lib.__all__)
    assert 'id="nlpca_lib.studies.evaluation.evaluate"' in reference  # the manual imports it
    assert "Alias for field" not in reference and "display.say" not in reference


@pytest.mark.parametrize(("query", "hit"), [("vanishing", "02_delta_rule.html"), ("KernelLDA", "api.html")])
def test_search_leads_to_the_page(page, book, without_maths, query, hit):
    visit(page, book / "index.html")
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[name=q]:visible").fill(query)
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html*")
    page.locator(f"#search-results a[href^='{hit}']").first.click()
    expect(page.locator("article")).to_contain_text(query, ignore_case=True)


@pytest.mark.parametrize(("name", "owner"), [("penalty", "NLPCA"), ("topology", "SOM")])
def test_a_search_for_a_parameter_leads_to_its_definition(page, book, name, owner):
    page.goto(f"{(book / 'search.html').as_uri()}?q={name}")
    expect(page.locator(".search-summary")).to_contain_text("Search finished")
    page.locator("#search-results a").first.click()
    expect(page.locator(f"dl:has(> dt[id*='{owner}']) p:target")).to_contain_text(f"{name} (")


def test_the_chapter_and_the_manual_come_first_in_a_search_for_nlpca(page, book):
    page.goto(f"{(book / 'search.html').as_uri()}?q=NLPCA")
    expect(page.locator(".search-summary")).to_contain_text("Search finished")
    hits = page.locator("#search-results a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert {"03_nlpca.html", "docs/nlpca.html"} <= set(hits[:3])


@pytest.fixture(scope="module")
def printed(tmp_path_factory, without_manual, awkward_notebook):
    """The PDF of two stored chapters and a run with a slider and awkward names, and the page printed."""
    folder, notebook = tmp_path_factory.mktemp("printed"), deepcopy(awkward_notebook)
    notebook.cells.append(nbformat.v4.new_code_cell(EXPLORER))
    run = folder / "10_awkward.ipynb"
    execute(run, run, env={BOOK_SWITCH: "1"}, content=notebook)
    chosen = [NOTEBOOKS / f"{OVERVIEW}.ipynb", NOTEBOOKS / "02_delta_rule.ipynb", run]

    def build_and_keep(*arguments):
        shutil.copytree(built := run_sphinx(*arguments), folder / "page")
        (folder / "page/searchindex.js").touch()  # the theme asks for it, though a single page has none
        return built

    with without_manual(), mock.patch.object(pdf, "run_sphinx", build_and_keep):
        return SimpleNamespace(
            chapters=chosen, pdf=pdf.build_pdf(chosen, folder), page=folder / "page/index.html"
        )


def test_a_users_text_stays_text(page, printed, awkward_text):
    visit(page, printed.page)
    cell = page.locator("#in-10-awkward-awkward-names .cell_output").first

    sentence, caption = cell.locator("p").all()
    expect(sentence.locator("mjx-container")).to_have_count(1)  # our own maths, and none of theirs
    expect(sentence).to_contain_text(awkward_text)
    expect(caption).to_have_text(f"Figure 10.1. {awkward_text}")
    expect(cell.locator("td")).to_have_text(awkward_text)
    expect(cell.locator("img")).to_have_attribute("alt", awkward_text)
    expect(cell.locator(":is(p, td, th) :is(a, b, em)")).to_have_count(0)


def test_in_print_answers_are_open_sliders_are_gone_and_code_fits(page, printed):
    visit(page, printed.page)
    page.set_viewport_size({"width": 680, "height": 960})  # A4, less its margins
    page.emulate_media(media="print")
    page.evaluate("window.dispatchEvent(new Event('beforeprint'))")

    assert (
        page.locator("article details[open]").count() == page.locator("article details:visible").count() > 0
    )
    assert page.locator(".explorer img:visible").count() == page.locator(".explorer").count() > 0
    assert page.locator(".explorer input:visible").count() == 0
    assert page.evaluate("document.querySelector('article').getAnimations({subtree: true}).length") == 0
    expect(page.locator("article h1").first).to_be_visible()
    assert page.locator("article pre").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")


def test_the_pdf_numbers_its_contents_and_its_links_land_on_the_right_page(printed):
    assert_numbered(printed.pdf, printed.chapters)


@pytest.mark.release
def test_so_does_the_pdf_of_the_whole_book_with_its_manual(tmp_path):
    assert_numbered(pdf.build_pdf(chapters(), tmp_path), chapters()[:3])


def assert_numbered(file, chosen):
    assert b"file://" not in file.read_bytes()
    reader = PdfReader(file)
    starts = {name: reader.get_destination_page_number(at) for name, at in reader.named_destinations.items()}

    def text(page):
        return "".join(reader.pages[page].extract_text().split())

    for chapter in chosen:
        title = "".join(nbformat.read(chapter, 4).cells[0].source.partition("\n")[0].split()[1:])
        start = starts[f"/document-{chapter.stem}"]
        assert text(start).removeprefix(str(start + 1)).startswith(title)
        assert f"{title}{start + 1}" in text(0)
    assert "(2.12)" in text(starts["/equation-2-12"])
