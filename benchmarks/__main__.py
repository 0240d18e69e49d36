"""Time this library beside its peers, and write the tables and the plot of docs/performance.md."""

import argparse
from importlib import import_module
from pathlib import Path

from tqdm import tqdm

from .harness import compare, grow
from .report import write_report
from .waits import measure_waits

MODULES = ["nlpca", "som", "kernel_methods", "commands"]
NAMES = [*MODULES, "waits"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
    parser.add_argument("--match", default="", help="only work whose description contains this text")
    parser.add_argument("--no-growth", action="store_true", help="skip the series of growing sizes")
    parser.add_argument("--out", type=Path, default=Path("build/bench"), help="default: %(default)s")
    options = parser.parse_args()
    names = options.names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"unknown name {', '.join(sorted(unknown))}; choose from {', '.join(NAMES)}")

    comparisons, growth = [], []
    for name in (name for name in names if name in MODULES):
        module = import_module(f"benchmarks.{name}")
        for case in tqdm(module.comparisons(), f"{name}, comparisons"):
            if options.match in case.work:
                comparisons.append(compare(case))
        for series in [] if options.no_growth else module.growth():
            if options.match in series.work:
                growth.extend(tqdm(grow(series), series.work, total=len(series.rows)))
    waits = list(measure_waits(options.match)) if "waits" in names else []
    if not (comparisons or growth or waits):
        parser.error(f"no work matches {options.match!r}")

    report = write_report(options.out, comparisons, growth, waits)
    print(report.read_text(encoding="utf-8"))
    print(f"Written to {report}")


if __name__ == "__main__":
    main()
