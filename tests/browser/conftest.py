"""Chromium, a built book and a JupyterLab server, each started once."""

import json
import os
import re
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect, sync_playwright

from nlpca_lib.paths import NOTEBOOKS
from nlpca_lib.results import BOOK_SWITCH
from nlpca_tools.book.browser import find_chromium
from nlpca_tools.book.site import build_book
from nlpca_tools.run.execute import execute

PATIENCE = 600  # seconds; generous, because a busy machine is no fault of the book
LOCAL = r"file:|data:|blob:|http://127\.0\.0\.1:"
CHAPTERS = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))


def pytest_generate_tests(metafunc):
    if "chapter" in metafunc.fixturenames:
        metafunc.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)


@pytest.fixture(scope="session")
def new_page():
    """Give a page that can reach no other machine, and fails the test if it tries."""

    @contextmanager
    def opened():
        context = browser.new_context(viewport={"width": 1400, "height": 1000})
        context.set_default_timeout(PATIENCE * 200)
        addresses = []
        context.on("request", lambda request: addresses.append(request.url))
        yield context.new_page()
        context.close()
        assert [each for each in addresses if not re.match(LOCAL, each)] == []

    expect.set_options(timeout=PATIENCE * 100)
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"  # a route would stop all caching
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=[offline, "--disable-gpu"])
        yield opened


@pytest.fixture
def page(new_page):
    with new_page() as page:
        yield page


@pytest.fixture(scope="session")
def book(tmp_path_factory):
    """The book in $NLPCA_BOOK, or else one built from the stored chapters and a fresh run of chapter 2."""
    if built := os.environ.get("NLPCA_BOOK"):
        return Path(built).resolve()
    fresh = tmp_path_factory.mktemp("book") / "02_delta_rule.ipynb"
    execute(NOTEBOOKS / fresh.name, fresh, env={BOOK_SWITCH: "1"})
    return build_book([fresh if each.name == fresh.name else each for each in CHAPTERS], fresh.parent).parent


@pytest.fixture(scope="session")
def lab_server(tmp_path_factory):
    """`nlpca lab`, with settings of its own: its folder of notebooks, and the address that opens it."""
    home, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    settings = home / "settings" / "@jupyterlab" / "notebook-extension" / "tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"windowingMode": "none"}))  # render the cells out of sight too
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTER_TOKEN": token,
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [sys.executable, "-m", "nlpca_lib", "lab", home / "notebooks", *options]
    with subprocess.Popen(command, env=environment) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            # The page for opening a browser is written after the server's description is complete.
            while not list(home.glob("runtime/jpserver-*-open.html")):
                assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
                time.sleep(0.05)
            [description] = home.glob("runtime/jpserver-*.json")
            yield home / "notebooks", f"{json.loads(description.read_text())['url']}?token={token}"
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def awkward_text():
    return r"<b>a</b> *b* $c$ \(d\) [e](f.md) {doc}`g` www.example.org &amp; h|i -- 'j'"


@pytest.fixture(scope="session")
def awkward_notebook(awkward_text):
    """A notebook that shows a user's column name in a sentence, a table and a figure."""
    code = f"""
import matplotlib.pyplot as plt, pandas as pd
from nlpca_lib.display import plain, plain_label, say, show, table
name = {awkward_text!r}
say(f"Column {{plain(name)}} and $x$.")
table(pd.DataFrame({{name: [name]}}))
figure, ax = plt.subplots()
ax.set_xlabel(plain_label(name))
show(figure, plain(name))
"""
    return new_notebook(
        cells=[new_markdown_cell("# Awkward names"), new_code_cell(code)],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
    )
