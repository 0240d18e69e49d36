"""What holds for every chapter as it is stored. nbval runs them and compares their outputs."""

import re

import nbformat
import papermill
import pytest
import yaml
from jupyter_client.manager import run_kernel

import nlpca_lib
from nlpca_lib.display.bibliography import reference
from nlpca_lib.parameters import check_values, declared_parameters
from nlpca_lib.paths import NOTEBOOKS
from nlpca_tools.batch.sweep import read_sweep
from nlpca_tools.run.chapters import OVERVIEW, chapters
from nlpca_tools.run.stored import stored_form

MACHINE_PATH = re.compile(
    r"(?<![\w./])/(home|Users|root|tmp|work|var|opt|usr)/|site-packages|\b[A-Z]:\\Users"
)


@pytest.fixture(params=chapters(), ids=lambda path: path.stem)
def chapter(request):
    return request.param


def code_cells(chapter):
    return [cell for cell in nbformat.read(chapter, 4).cells if cell.cell_type == "code"]


def test_parameters_come_first_are_explained_and_are_checked(chapter):
    first, second = code_cells(chapter)[:2]
    declared = declared_parameters({"cells": [first]})
    assert declared["seed"].default == 0
    assert [name for name, each in declared.items() if not each.description] == []
    assert [name for name, each in declared.items() if each.type == "object"] == []
    assert [name for name, each in declared.items() if not each.accepts(each.default)] == []
    assert "start_chapter()" in second.source


def test_papermill_can_read_every_parameter(chapter):
    """It calls a parameter unknown if its annotation holds `|`, or its comment `=`."""
    assert list(papermill.inspect_notebook(chapter)) == list(declared_parameters(nbformat.read(chapter, 4)))


def test_every_parameter_is_used_and_results_are_recorded(chapter):
    first, *others = code_cells(chapter)
    code = "\n".join(cell.source for cell in others)
    assert [
        name for name in declared_parameters({"cells": [first]}) if not re.search(rf"\b{name}\b", code)
    ] == []
    assert re.search(r"record\(\s*\"results\"", code)


def accepts(parameter, number):
    try:
        check_values({"x": [number] if "list" in parameter.type else number}, {"x": parameter})
    except ValueError:
        return False
    return True


def test_every_number_typed_at_a_silly_value_gets_one_sentence_before_any_work():
    with run_kernel() as kernel:

        def reply(source):
            return kernel.execute(source, allow_stdin=True, stop_on_error=False, reply=True, timeout=120)[
                "content"
            ]

        reply("from nlpca_lib.parameters import check_parameters")  # the first thing that start_chapter does
        for chapter in chapters():
            first = code_cells(chapter)[0]
            reply(first.source)
            assert reply("check_parameters()")["status"] == "ok", chapter.name
            for name, each in declared_parameters({"cells": [first]}).items():
                if re.fullmatch(r"(list\[)?(int|float)\]?", each.type):
                    assert name == "seed" or not accepts(each, -7), (chapter.name, name)  # by its own range
                    silly = [-7] if "list" in each.type else -7
                    reply(re.sub(rf"(?m)^({name}\b[^=]*= )[^#]*", rf"\g<1>{silly}  ", first.source))
                    [sentence] = reply("check_parameters()").get("traceback", [chapter.name])
                    assert re.match(rf"ValueError: Parameter '{name}' must be (from|at least) ", sentence)
            reply(first.source)
            reply("%reset -f in")  # every check reads all the cells that have run

        for source, status in [("x = 5  # (0 to 1)", "error"), ("x = 5  # any size", "ok"), ("x = 7", "ok")]:
            reply(source)  # a range goes with its comment
            assert reply("check_parameters()")["status"] == status


def test_it_opens_with_what_it_teaches_and_how_long_it_takes(chapter):
    opening = nbformat.read(chapter, 4).cells[0].source
    assert chapter.stem == OVERVIEW or re.search(
        r"(?s)You will learn.*Allow\s+about\s+\d+\s+minutes", opening
    )


def test_it_is_stored_as_refresh_writes_it(chapter):
    is_fresh = chapter.read_text(encoding="utf-8") == stored_form(nbformat.read(chapter, 4))
    assert is_fresh, f"run: nlpca paper --refresh {chapter.stem}"


def test_nbval_compares_every_cell(chapter):
    cells = code_cells(chapter)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))  # it skips unrun cells
    assert not any("nbval" in f"{cell.source} {cell.metadata}".lower() for cell in cells)


def test_outputs_hold_no_warning_stray_value_or_machine_path(chapter):
    for cell in code_cells(chapter):
        for output in cell.outputs:
            text = output.get("text") or output.get("data", {}).get("text/plain", "")
            assert output.output_type != "error" and output.get("name") != "stderr"
            assert not re.match(r"\[?<(Figure|Axes|matplotlib)|Text\(", text), cell.source
            assert not MACHINE_PATH.search(text + cell.source), cell.source


def test_the_text_suits_print_and_cites_from_the_bibliography(chapter):
    cells = nbformat.read(chapter, 4).cells
    assert [cell.source for cell in cells if "slider" in cell.source.lower()] == []
    assert cells[-1].source.startswith("references(")


def test_the_citation_file_has_this_version_and_the_bibliographys_titles():
    citation = yaml.safe_load((NOTEBOOKS.parent / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == nlpca_lib.__version__
    for work in citation["references"]:
        assert work["title"] in reference(work["authors"][0]["family-names"].lower())


def test_all_notebooks_together_stay_under_ten_megabytes():
    sizes = [path.stat().st_size for path in [*chapters(), *NOTEBOOKS.glob("assignments/**/*.ipynb")]]
    assert 0 < sum(sizes) < 10e6


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("sweeps/*.yml")), ids=lambda path: path.name)
def test_example_sweeps_fit_their_chapters(path):
    assert len(read_sweep(path).points()) > 1
