"""The report's sentences stand in `templates`. These functions put numbers and a user's words into them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from nlpca_lib.datasets.tables.messages import counted
from nlpca_lib.display.bibliography import reference
from nlpca_lib.display.text import plain
from nlpca_lib.studies.intervals import Interval

from .markup import escaped

MAX_NAMED = 6
NAMES = {
    "PCA": "principal component analysis",
    "LDA": "linear discriminant analysis",
    "K-PCA(rbf)": "Gaussian-kernel principal component analysis",
    "K-PCA(poly)": "polynomial-kernel principal component analysis",
    "K-LDA(rbf)": "Gaussian-kernel discriminant analysis",
    "K-LDA(poly)": "polynomial-kernel discriminant analysis",
    "NLPCA": "nonlinear principal component analysis",
    "PNN": "a probabilistic neural network",
    "GRNN": "a general regression neural network",
    "RBF": "a radial basis function network",
    "SOM": "a labelled Kohonen map",
    "logistic": "logistic regression",
    "majority": "commonest class",
}
_CITATION = re.compile(r"(?<!\\)@(\w+)")


def method_name(settings: Mapping[str, Any]) -> str:
    """A pipeline in words, with no abbreviation."""
    classifier, reduction = NAMES[settings["classifier"]], NAMES.get(settings["reduction"])
    if reduction is None:
        return classifier
    return f"{classifier}, after {reduction} to {counted(settings['dimension'], 'dimension')}"


def ends(interval: Interval, form: str = "{} ({} to {})", digits: int = 0, sign: str = "") -> str:
    """An interval as text, with more decimal places if its ends would otherwise look the same."""
    while digits < 4 and round(interval.low, digits) == round(interval.high, digits):
        digits += 1
    return form.format(*(f"{each:{sign}z.{digits}f}" for each in interval))


def percent(interval: Interval) -> str:
    """A share, with its 95% interval."""
    return ends(interval.scaled(100), "{}% (95% interval {}% to {}%)")


def points(difference: Interval, level: float = 0.95) -> str:
    """A difference of two shares, in percentage points."""
    text = ends(difference.scaled(100), f"{{}} points ({level:.0%} interval {{}} to {{}})", sign="+")
    return re.sub("^(.1 point)s", r"\1", text)


def note(text: str) -> str:
    """A note of the reader's, in which only the names of parameters are marked up."""
    return re.sub(
        r"&#96;((?:\w|&#95;)+)&#61;&#96;", lambda name: f"`{name[1].replace('&#95;', '_')}=`", plain(text)
    )


def listed(names: Sequence[str]) -> str:
    """The first few of a user's names."""
    rest = f" and {len(names) - MAX_NAMED:,} more" if len(names) > MAX_NAMED else ""
    return ", ".join(map(plain, names[:MAX_NAMED])) + rest


def keywords(values: Mapping[str, Any]) -> str:
    """The values that are set, as further arguments of a call in Python."""
    return "".join(f", {key}={value!r}" for key, value in values.items() if value)


TEMPLATES = Environment(
    loader=PackageLoader(__package__), trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
)
for each in (method_name, counted, ends, percent, points, note, escaped, listed, keywords, plain, repr):
    TEMPLATES.filters[each.__name__] = each


def prose(template: str, **values: Any) -> str:
    """A Markdown template filled in, with each paragraph and each item of a list on one line."""
    text = TEMPLATES.get_template(template).render(values, NAMES=NAMES, MAX_NAMED=MAX_NAMED)
    paragraphs = re.split(r"\n{2,}", text.strip())
    return "\n\n".join(re.sub(r"\n(?!- ) *", " ", paragraph) for paragraph in paragraphs)


def with_references(text: str) -> str:
    """Number the citations, which are written as @kramer1991, and list the works below the text."""
    cited = list(dict.fromkeys(_CITATION.findall(text)))
    numbered = _CITATION.sub(lambda found: str(cited.index(found[1]) + 1), text)
    works = "".join(f"{number}. {reference(key)}\n" for number, key in enumerate(cited, start=1))
    return f"{numbered}\n\n## References\n\n{works}"
