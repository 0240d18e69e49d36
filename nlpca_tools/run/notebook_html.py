"""A notebook's cells as HTML that needs no script and no other file."""

import re
from contextlib import suppress
from functools import cache
from html import escape
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_LINK_TO_CHAPTER = re.compile(r'(?s)<a href="[^":]*\.(?:ipynb|md)(?:#[^"]*)?">(.*?)</a>')  # it would be dead
# What latex2mathml does not know, in words that it does.
_SPELLINGS = {
    r"\\operatorname\*": r"\\mathrm",
    r"\\[bB]ig[lr]?(?![a-zA-Z])": " ",
    r"\{aligned\}": "{align*}",
    r"\\arg\b": r"\\mathrm{arg}\\,",
}


def cells_as_html(cells: list[dict[str, Any]], code: bool = False) -> str:
    """The words, maths, tables, pictures and errors of the cells, and with `code` their folded sources.

    A cell's HTML is passed on as it is, so show the result only under the content policy of page.html.
    """
    blocks = []
    for cell in cells:
        source = "".join(cell["source"])
        shown = [markdown_html(source)] if cell["cell_type"] == "markdown" else []
        if code and cell["cell_type"] == "code":
            failed = any(output["output_type"] == "error" for output in cell["outputs"])
            shown.append(
                f"<details{' open' * failed}><summary>Code</summary><pre>{escape(source)}</pre></details>"
            )
        block = "\n".join([*shown, *map(_output, cell.get("outputs", []))])
        is_answer = "answer" in cell["metadata"].get("tags", [])
        blocks.append(f'<div class="answer">{block}</div>' if is_answer else block)
    return _LINK_TO_CHAPTER.sub(r"\1", "\n".join(blocks))


def _output(output: dict[str, Any]) -> str:
    data = {kind: "".join(content) for kind, content in output.get("data", {}).items() if "json" not in kind}
    if output["output_type"] == "error":
        traceback = _TERMINAL_COLOUR.sub("", "\n".join(output["traceback"]))
        return f'<pre class="failed">{escape(traceback)}</pre>'
    for kind in ("image/png", "image/jpeg"):
        if kind in data:
            return f'<p class="picture">{picture_html(output, f"data:{kind};base64,{data[kind]}", kind)}</p>'
    if "text/html" in data:
        return f'<div class="table">{data["text/html"]}</div>'
    if "text/markdown" in data:
        return markdown_html(data["text/markdown"])
    text = "".join(output.get("text", data.get("text/plain", "")))
    return f"<pre>{escape(_TERMINAL_COLOUR.sub('', text))}</pre>" if text else ""


def picture_html(output: dict[str, Any], address: str, kind: str = "image/png", remark: str = "") -> str:
    """The tag that shows an output's picture from `address`. A `remark` follows its description."""
    picture = output["metadata"].get(kind, {})
    alt = picture.get("alt") or "".join(output["data"].get("text/plain", "Figure"))
    width = f' width="{int(picture["width"])}"' if "width" in picture else ""
    return f'<img src="{escape(address)}" alt="{escape(alt + remark)}"{width}>'


@cache  # the runs of a sweep share most of their text
def markdown_html(text: str) -> str:
    """Markdown with tables and formulas. HTML in the text is passed on as it is."""
    return _PARSER.render(text)


def formula_html(tex: str, block: bool) -> str:
    """A formula as MathML, which browsers set by themselves."""
    spelt = tex.replace(r"\tag", r"\qquad\tag")
    for pattern, spelling in _SPELLINGS.items():
        spelt = re.sub(pattern, spelling, spelt)
    with suppress(Exception):  # its errors share no other base
        return convert(spelt, display="block" if block else "inline")
    return f"<code>{escape(tex)}</code>"


_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_PARSER.use(
    dollarmath_plugin, renderer=lambda tex, how: formula_html(tex, how["display_mode"]), double_inline=True
)
_PARSER.use(amsmath_plugin, renderer=lambda tex: formula_html(tex, block=True))
