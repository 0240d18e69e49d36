import re
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from markdown_it import MarkdownIt
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from nlpca_lib.paths import NOTEBOOKS
from nlpca_tools.book.browser import find_chromium
from nlpca_tools.book.chapters import chapter_page
from nlpca_tools.book.contents import parts
from nlpca_tools.book.maths import split_before
from nlpca_tools.book.site import build_book
from nlpca_tools.main import main


def save(path, *cells):
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), path)


def page_of(tmp_path, cell):
    save(tmp_path / "01_a.ipynb", cell)
    return chapter_page(tmp_path / "01_a.ipynb", tmp_path).cells[0]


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
    assert [file.read_bytes() for file in sorted(tmp_path.glob("figures/*.png"))] == [b"A", b"B"]
    assert [tag.endswith(" hidden>") for tag in re.findall("<a [^>]*>", page)] == [True, False]
    assert "<b>" not in page and "<2>" not in page


@pytest.mark.parametrize(
    ("source", "folded"),
    [
        ('say("Done.")', True),
        ('say("Done.")\nassert ours == theirs', False),
        ("x = 1", False),
        ("import a\nstart_chapter()", True),
    ],
)
def test_wording_is_folded_but_a_check_or_a_computation_is_not(tmp_path, source, folded):
    assert ("hide-input" in page_of(tmp_path, new_code_cell(source)).metadata.get("tags", [])) == folded


def test_a_download_does_not_need_the_files_of_the_run_that_made_it(tmp_path):
    source = '# Parameters\nseed = 3\nruns = "."\nclaims = "claims.csv"\n'
    page_of(tmp_path, new_code_cell(source, metadata={"tags": ["injected-parameters"]}))
    assert nbformat.read(tmp_path / "notebooks/01_a.ipynb", 4).cells[0].source == "# Parameters\nseed = 3"


@pytest.mark.parametrize(
    "pieces",
    [
        ["a ", r"= \sum_{i=1} f(x + y) ", "+ b^+"],
        [r"\begin{aligned} a &= b \\ &= c \end{aligned}"],
        [r"\left. a + b \right| ", "= c"],
        [r"\lVert a + b \rVert ", r"= \{a + b\}"],
    ],
)
def test_a_formula_is_cut_only_outside_its_brackets(pieces):
    assert split_before("".join(pieces), {"=", "+"}) == pieces


def test_the_ledger_is_read_after_its_experiments_and_no_page_is_left_out():
    contents = parts(["15_ledger", "12_test", "01_first", "40_new", "api", "docs/mine", "docs/running"])
    order = ["01_first", "12_test", "15_ledger", "40_new", "docs/running", "docs/mine", "api"]
    assert [name for names in contents.values() for name in names] == order


@pytest.mark.parametrize(
    "place",
    ["Microsoft/Edge/Application/msedge.exe", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"],
)
def test_a_browser_is_found_where_windows_and_macos_install_it(tmp_path, monkeypatch, place):
    program = tmp_path / place
    monkeypatch.setattr("shutil.which", lambda name: name if name == str(program) else None)
    monkeypatch.delenv("NLPCA_CHROMIUM", raising=False)
    for name in ("PROGRAMFILES(X86)", "HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert find_chromium() == str(program)


def test_every_equation_that_is_cited_is_numbered_once_in_the_chapter_that_its_number_names():
    texts = {int(path.name[:2]): path.read_text(encoding="utf-8") for path in NOTEBOOKS.glob("[0-9]*.ipynb")}
    tags = [(chapter, tag) for chapter, text in texts.items() for tag in re.findall(r"\\tag\{(.*?)\}", text)]
    assert [tag for chapter, tag in tags if not tag.startswith(f"{chapter}.")] == []
    assert len(set(tags)) == len(tags)
    cited = set(re.findall(r"Eq\. \((\d+\.\d+)\)", "".join(texts.values())))
    assert cited - {tag for _, tag in tags} == set()


@pytest.mark.parametrize("option", ["--pdf", "--article"])
def test_a_missing_browser_is_named_before_anything_runs(tmp_path, monkeypatch, capsys, option):
    monkeypatch.setenv("NLPCA_CHROMIUM", str(tmp_path / "absent"))
    assert main(["paper", option, "--out", str(tmp_path)]) == 1
    assert re.search(r"absent.*NLPCA_CHROMIUM", capsys.readouterr().err)
    assert list(tmp_path.iterdir()) == []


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
def test_a_book_links_its_chapters_and_only_a_whole_book_replaces_it(tmp_path, without_manual):
    def build():
        with without_manual():
            return build_book(sorted(tmp_path.glob("*.ipynb")), tmp_path / "out")

    save(tmp_path / "01_a.ipynb", "# 1. A\n\n[there](02_b.ipynb#Bayes'-rule), [elsewhere](sweeps/small.yml)")
    save(tmp_path / "02_b.ipynb", "# 2. B\n\n## Bayes' rule")
    save(tmp_path / "00_overview.ipynb", "# Front")
    (tmp_path / "article.pdf").write_bytes(b"%PDF")
    (tmp_path / "out/html").mkdir(parents=True)
    (tmp_path / "out/html/index.html").write_text("mine")
    book = build().parent
    assert (tmp_path / "out/kept-1/html/index.html").read_text() == "mine"
    assert 'href="article.pdf"' in (book / "index.html").read_text(encoding="utf-8")
    assert (book / "article.pdf").read_bytes() == b"%PDF"
    first = (book / "01_a.html").read_text(encoding="utf-8")
    assert 'href="02_b.html#bayes-rule">there</a>, elsewhere' in first

    save(tmp_path / "02_b.ipynb", "# 2. B")
    with pytest.raises(ValueError, match="02_b has no heading"):
        build()
    assert (book / "01_a.html").read_text(encoding="utf-8") == first

    (tmp_path / "01_a.ipynb").unlink()
    (book / "02_b.html").write_text("my notes")
    build()
    assert not (book / "01_a.html").exists()
    assert (tmp_path / "out/kept-2/html/02_b.html").read_text() == "my notes"
    assert "2. B" in (book / "02_b.html").read_text(encoding="utf-8")
