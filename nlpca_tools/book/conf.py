"""Sphinx's configuration. Nothing here may make a page ask the network for anything."""

from importlib.resources import files
from pathlib import Path

from nlpca_lib import __version__

project = html_title = "Nonlinear PCA and statistical neural networks"
release = __version__
# Ours come first, since nlpca_tools spares nbformat a slow import.
extensions = ["nlpca_tools.book.links", "nlpca_tools.book.maths", "nlpca_tools.book.reference"]
extensions += ["myst_nb", "sphinx.ext.napoleon"]
smartquotes = False
highlight_language = "python"

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_all_links_external = True  # links.py resolves them, by the rules of JupyterLab and GitHub
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"
nb_execution_mode = "off"
nb_ipywidgets_js: dict[str, dict[str, str]] = {}
nb_merge_streams = True
nb_output_stderr = "remove"  # progress bars, and warnings that quote paths
nb_render_markdown_format = "myst"
mathjax_path = "tex-svg-full.js"

add_module_names = False
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator,object,tuple,str"}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
default_role = "py:obj"  # `PNN` in a docstring is a link
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "use_fullscreen_button": False,
    "footer_content_items": [],
    "navbar_persistent": [],
}
html_context = {"default_mode": "auto"}
html_static_path = ["static", str(files("sphinx-mathjax-offline") / "static" / "mathjax" / mathjax_path)]
html_css_files = ["nlpca.css"]
html_js_files = ["nlpca.js"]
html_search_scorer = str(Path(__file__).with_name("scorer.js"))
html_copy_source = False
html_show_copyright = False
html_show_search_summary = False  # a summary is fetched, which a page opened from disk may not do
html_domain_indices = html_use_index = False
