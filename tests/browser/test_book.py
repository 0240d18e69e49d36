"""The book, opened from disk with no kernel and no network, and its PDF."""

import re
import shutil
from urllib.parse import unquote, urldefrag, urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
from playwright.sync_api import expect

from nlpca_lib.commands.book import build_book, build_pdf
from nlpca_lib.commands.book.site import run_sphinx
from nlpca_lib.paths import NOTEBOOKS

pytestmark = pytest.mark.browser


def visit(page, file):
    page.goto(file.as_uri())
    page.evaluate("window.MathJax?.startup?.promise")


def test_a_chapter_shows_its_maths_numbers_and_described_figures(page, book, chapter):
    cells = nbformat.read(chapter, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    visit(page, book / f"{chapter.stem}.html")

    assert page.locator("article mjx-container[display=true]").count() >= prose.count("$$") // 2
    assert page.locator("article svg[data-labels] g[data-mml-node=mtd]").count() == prose.count(r"\tag")
    assert page.locator("article .math:not(:has(mjx-container))").count() == 0
    assert page.locator("[data-mml-node=merror], [data-mml-node=mtext][fill=red]").all_text_contents() == []
    assert page.locator("article p", has_text=re.compile(r"\$.*\$")).all_inner_texts() == []
    assert page.locator("article details:not(.hide)").count() == prose.count("<details>")
    pictures = page.locator("article img").evaluate_all("all => all.map(i => [i.alt, i.naturalWidth])")
    assert pictures and all(width and not alt.startswith("<Figure") for alt, width in pictures)
    assert str(NOTEBOOKS.parent) not in page.content()


def test_every_slider_changes_its_figure_and_shows_one_at_a_time(page, book):
    pages = [
        file for file in sorted(book.glob("[0-9]*.html")) if "picture explorer" in file.read_text("utf-8")
    ]
    assert pages
    for file in pages:
        visit(page, file)
        for explorer in page.locator(".explorer").all():
            seen = set()
            for key in ("Home", "End"):
                explorer.locator("input").press(key)
                shown = explorer.locator("img:visible")
                expect(shown).to_have_count(1)
                expect(explorer.locator("output")).to_have_text(shown.get_attribute("data-label"))
                seen.add((book / shown.get_attribute("src")).read_bytes())
            assert len(seen) == 2, file.name


def test_no_link_is_dead_and_no_page_has_an_error(page, book):
    faults, links, anchors = [], set(), {}
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.on("requestfailed", lambda request: faults.append(f"{page.url}: {request.url}"))
    for file in book.rglob("*.html"):
        if "_static" not in file.parts:
            visit(page, file)
            links.update(page.locator("a[href]").evaluate_all("all => all.map(a => a.href)"))
            anchors[str(file)] = page.locator("[id]").evaluate_all("all => all.map(each => each.id)")
    assert faults == []

    local = [urldefrag(link) for link in links if link.startswith("file:")]
    assert len(local) > len(anchors)
    for address, fragment in local:
        assert unquote(fragment) in ["", *anchors[url2pathname(urlsplit(address).path)]], (address, fragment)


@pytest.mark.parametrize(("query", "hit"), [("vanishing", "02_delta_rule.html"), ("KernelLDA", "api.html")])
def test_search_leads_to_the_page(page, book, query, hit):
    visit(page, book / "index.html")
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[name=q]:visible").fill(query)
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html*")
    page.locator(f"#search-results a[href^='{hit}']").first.click()
    expect(page.locator("article")).to_contain_text(query, ignore_case=True)


def test_next_leads_through_the_chapters_in_order(page, book):
    visit(page, book / "index.html")
    for chapter in sorted(NOTEBOOKS.glob("[0-9]*.ipynb")):
        page.locator("a.right-next").click()
        page.wait_for_url(f"**/{chapter.stem}.html")


def test_a_users_text_stays_text(page, tmp_path, run_for_book, awkward_notebook, awkward_text):
    nbformat.write(awkward_notebook, tmp_path / "10_awkward.ipynb")
    run_for_book(tmp_path / "10_awkward.ipynb")
    visit(page, build_book(tmp_path, tmp_path).with_name("10_awkward.html"))

    sentence, caption = page.locator(".cell_output p").all()
    expect(sentence.locator("mjx-container")).to_have_count(1)  # our own maths, and none of theirs
    expect(sentence).to_contain_text(awkward_text)
    expect(caption).to_have_text(awkward_text)
    expect(page.locator(".cell_output td")).to_have_text(awkward_text)
    expect(page.locator(".cell_output img")).to_have_attribute("alt", awkward_text)
    expect(page.locator(".cell_output :is(a, b, em)")).to_have_count(0)


def test_in_print_answers_are_open_sliders_are_gone_and_code_fits(page, tmp_path, run_for_book):
    run_for_book(shutil.copy(NOTEBOOKS / "02_delta_rule.ipynb", tmp_path))
    visit(page, run_sphinx(tmp_path, tmp_path, "singlehtml") / "index.html")
    page.set_viewport_size({"width": 680, "height": 960})  # A4, less its margins
    page.emulate_media(media="print")
    page.evaluate("window.dispatchEvent(new Event('beforeprint'))")

    assert page.locator("article details[open]").count() == page.locator("article details").count() > 0
    assert page.locator(".explorer img:visible").count() == page.locator(".explorer").count() > 0
    assert page.locator(".explorer input:visible").count() == 0
    assert page.evaluate("document.querySelector('article').getAnimations({subtree: true}).length") == 0
    expect(page.locator("article h1").first).to_be_visible()
    assert page.locator("article pre").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")


def test_the_pdf_is_one_file_with_no_link_to_this_machine(tmp_path):
    pdf = build_pdf(NOTEBOOKS, tmp_path)
    content = pdf.read_bytes()
    assert list(tmp_path.iterdir()) == [pdf]
    assert content.startswith(b"%PDF") and b"file://" not in content
    assert content.count(b"/Type /Page\n") > 3 * len(list(NOTEBOOKS.glob("[0-9]*.ipynb")))
