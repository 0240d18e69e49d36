"""The measurements as Markdown tables and one plot."""

import platform
from importlib.metadata import version
from pathlib import Path

import matplotlib.style
import numpy as np
import pandas as pd
import psutil
from matplotlib.figure import Figure
from threadpoolctl import threadpool_info

from nlpca_lib.display.style import STYLE

from .harness import Row, duration

WAITS = (
    "Wall time of one run in a new process. The chapters are timed inside `nlpca paper`, side by side and "
    "with every slider's frames drawn; a slider then only swaps one finished picture for another."
)


def hardware() -> str:
    blas = next((pool for pool in threadpool_info() if pool["user_api"] == "blas"), {})
    library = " ".join(str(blas[key]) for key in ("internal_api", "version", "architecture") if key in blas)
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn"))
    return (
        f"{platform.system()} on {platform.machine()}, {psutil.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB; Python {platform.python_version()}, {packages}; "
        f"BLAS: {library or 'the system library'}."
    )


def section(title: str, method: str, rows: list[Row]) -> str:
    table = pd.DataFrame(rows).to_markdown(index=False, disable_numparse=True)
    return f"## {title}\n\n{method}\n\n{table}\n"


def growth_summary(points: pd.DataFrame) -> list[Row]:
    """The largest size of each series, and the power of the rows that its last step grew by."""
    return [
        {
            "Work": work,
            "Rows": f"{series.rows.iloc[-1]:,}",
            "Time": duration(series.seconds.iloc[-1]),
            "Peak MB": f"{series.MB.iloc[-1]:,.0f}",
            "Exponent": f"{np.log(series.seconds).diff().iloc[-1] / np.log(series.rows).diff().iloc[-1]:.2f}",
        }
        for work, series in points.groupby("work", sort=False)
    ]


def plot_growth(points: pd.DataFrame, path: Path) -> None:
    with matplotlib.style.context(STYLE):
        figure = Figure(figsize=(8, 4.4))
        time, memory = figure.subplots(1, 2, sharex=True)
        for work, series in points.groupby("work", sort=False):
            time.loglog(series.rows, series.seconds, "o-", label=work)
            memory.loglog(series.rows, series.MB, "o-")
        ends = np.array([points.rows.min(), points.rows.max()])
        time.plot(ends, ends / ends[0] * points.seconds.min() / 3, ":", color="0.5", label="linear growth")
        time.set(xlabel="rows", ylabel="time (s)")
        memory.set(xlabel="rows", ylabel="peak memory (MB)")
        figure.legend(loc="outside lower center", ncols=2)
        figure.savefig(path, dpi=130)


def write_report(out: Path, comparisons: list[Row], growth: list[Row], waits: list[Row]) -> Path:
    """Write performance.md, and growth.png if growth was measured."""
    out.mkdir(parents=True, exist_ok=True)
    parts = [
        "# Performance\n\n`make bench` measures all of this in one run, and writes it to `build/bench`. "
        f"`python -m benchmarks --out docs` rewrites this page.\n\n{hardware()}\n"
    ]
    if comparisons:
        method = (
            "Both sides take turns on one BLAS thread, and the shortest wall time counts. Memory is the peak "
            "that `tracemalloc` sees beyond the inputs, which leaves out JAX's own buffers and child "
            "processes. A target is met only at equal quality."
        )
        parts.append(section("Beside the peers", method, comparisons))
    if growth:
        points = pd.DataFrame(growth)
        plot_growth(points, out / "growth.png")
        method = "The exponent is the slope between the two largest sizes; 1 is linear."
        picture = "![Time and memory against rows, on logarithmic axes](growth.png)"
        parts.append(section("Growth with the rows", f"{picture}\n\n{method}", growth_summary(points)))
    if waits:
        parts.append(section("Waits", WAITS, waits))
    path = out / "performance.md"
    path.write_text("\n".join(parts), encoding="utf-8")
    return path
