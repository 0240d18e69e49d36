import re
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from markdown_it import MarkdownIt
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import nlpca_lib
from nlpca_lib.commands.book import build_book, build_pdf
from nlpca_lib.commands.book.chapters import write_chapter
from nlpca_lib.paths import NOTEBOOKS


def save(path, *cells):
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), path)


def page_of(tmp_path, cell):
    save(tmp_path / "01_a.ipynb", cell)
    write_chapter(tmp_path / "01_a.ipynb", tmp_path / "page.ipynb", tmp_path)
    return nbformat.read(tmp_path / "page.ipynb", as_version=4).cells[0]


def test_injected_values_stay_but_their_folders_go(tmp_path):
    source = (
        'seed = 3\ndata = "/home/ann/pima.csv"\nother = "C:\\\\Users\\\\ann\\\\a.csv"\nlabel = "FEV1/FVC"'
    )
    cell = page_of(tmp_path, new_code_cell(source, metadata={"tags": ["injected-parameters"]}))
    assert cell.source == 'seed = 3\ndata = "pima.csv"\nother = "a.csv"\nlabel = "FEV1/FVC"'


def test_an_explorer_becomes_files_and_a_slider_whose_words_stay_text(tmp_path):
    explorer = {"name": "<b>", "labels": ['"1"', "<2>"], "start": 1, "frames": ["QQ==", "Qg=="]}
    metadata = {"image/png": {"alt": '"><b>'}, "explorer": explorer}
    output = new_output("display_data", {"image/png": "Qg=="}, metadata=metadata)
    page = page_of(tmp_path, new_code_cell(outputs=[output])).outputs[0].data["text/html"]
    assert [file.read_bytes() for file in sorted(tmp_path.glob("*.png"))] == [b"A", b"B"]
    assert [tag.endswith(" hidden>") for tag in re.findall("<img[^>]*>", page)] == [True, False]
    assert "<b>" not in page and "<2>" not in page


@pytest.mark.parametrize(
    ("source", "folded"),
    [('say("Done.")', True), ('say("Done.")\nassert ours == theirs', False), ("x = 1", False)],
)
def test_wording_is_folded_but_a_check_or_a_computation_is_not(tmp_path, source, folded):
    assert ("hide-input" in page_of(tmp_path, new_code_cell(source)).metadata.get("tags", [])) == folded


def test_a_folder_that_is_not_our_book_is_left_alone(tmp_path):
    (tmp_path / "html").mkdir()
    (tmp_path / "html" / "index.html").write_text("mine")
    with pytest.raises(FileExistsError, match="not a book"):
        build_book(NOTEBOOKS, tmp_path)
    assert (tmp_path / "html" / "index.html").read_text() == "mine"


def test_missing_chapters_and_a_missing_browser_are_named(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match="no executed chapters"):
        build_book(tmp_path, tmp_path)
    monkeypatch.setenv("NLPCA_CHROMIUM", str(tmp_path / "absent"))
    with pytest.raises(FileNotFoundError, match=r"absent.*NLPCA_CHROMIUM"):
        build_pdf(NOTEBOOKS, tmp_path)


def test_every_link_in_the_chapters_and_the_manual_names_a_file():
    """The book shows a link to a file outside it as plain words, so it cannot notice a wrong one."""
    texts = {page: page.read_text(encoding="utf-8") for page in NOTEBOOKS.parent.glob("docs/*.md")}
    for chapter in NOTEBOOKS.glob("[0-9]*.ipynb"):
        cells = nbformat.read(chapter, as_version=4).cells
        texts[chapter] = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    links = [
        (file, urlsplit(link))
        for file, text in texts.items()
        for link in re.findall('<a href="([^"]*)"', MarkdownIt().render(text))
    ]
    assert links
    local = [(file.name, file.parent / unquote(link.path)) for file, link in links if not link.scheme]
    assert [(name, target.name) for name, target in local if not target.exists()] == []


@pytest.mark.slow
def test_a_book_links_its_chapters_and_only_a_whole_book_replaces_it(tmp_path):
    save(tmp_path / "01_a.ipynb", "# 1. A\n\n[there](02_b.ipynb#Bayes'-rule), [elsewhere](sweeps/small.yml)")
    save(tmp_path / "02_b.ipynb", "# 2. B\n\n## Bayes' rule")
    book = build_book(tmp_path, tmp_path / "out").parent
    first = (book / "01_a.html").read_text(encoding="utf-8")
    assert 'href="02_b.html#bayes-rule">there</a>, elsewhere' in first
    reference = (book / "api.html").read_text(encoding="utf-8")
    assert all(f'id="nlpca_lib.{name}"' in reference for name in nlpca_lib.__all__)

    save(tmp_path / "02_b.ipynb", "# 2. B")
    with pytest.raises(ValueError, match="02_b has no heading"):
        build_book(tmp_path, tmp_path / "out")
    assert (book / "01_a.html").read_text(encoding="utf-8") == first

    (tmp_path / "01_a.ipynb").unlink()
    build_book(tmp_path, tmp_path / "out")
    assert not (book / "01_a.html").exists()
    assert list((tmp_path / "out").iterdir()) == [book]
