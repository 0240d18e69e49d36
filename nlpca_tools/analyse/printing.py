"""A report's figures as files for a manuscript."""

import io

from matplotlib import rc_context
from matplotlib.figure import Figure

# Some journals refuse the default fonts, Type 3.
_FOR_PRINT: dict = {"savefig.dpi": 300, "pdf.fonttype": 42, "figure.constrained_layout.use": False}


def figure_files(name: str, figure: Figure, style: dict) -> dict[str, bytes]:
    """A figure that was shown in this style, as a PDF and a PNG by their names, the same in any process."""
    vector, picture = io.BytesIO(), io.BytesIO()
    with rc_context(style | _FOR_PRINT):
        figure.set_layout_engine(None)  # showing the figure has laid it out
        figure.savefig(vector, format="pdf", metadata={"CreationDate": None})
        figure.savefig(picture, format="png", pil_kwargs={"compress_level": 1})
    return {f"figures/{name}.pdf": vector.getvalue(), f"figures/{name}.png": picture.getvalue()}
