"""Do what a sweep still needs, then gather it. A finished sweep imports nothing slow."""

import sys
from collections import Counter
from pathlib import Path

from ..run.digests import digest
from .folder import REPORTS, Folder, Record, claimed
from .plan import Run, plan
from .sweep import Sweep, read_sweep


def batch(
    sweep_file: Path,
    out: Path,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
) -> None:
    """Perform the runs that are missing, failed or stale, and write the tables and the summary page.

    Raises
    ------
    ValueError
        If the sweep is not valid; or, once every run has ended, if any failed.
    """
    sweep = read_sweep(sweep_file)
    sweep.timeout = timeout or sweep.timeout
    runs = plan(sweep, out)
    with claimed(out, sweep, runs) as folder:
        reasons = [_reason_to_run(run, folder.record(run)) for run in runs]
        pending = [run for run, reason in zip(runs, reasons, strict=True) if reason]
        counts = Counter(reason or "finished" for reason in reasons)
        tally = ", ".join(f"{count} {reason}" for reason, count in counts.items())
        print(f"{sweep.notebook.stem}, {len(runs)} runs: {tally}.", file=sys.stderr)
        try:
            if pending and scheduler:
                from .cluster import run_on_cluster

                run_on_cluster(sweep, pending, folder, scheduler)
            elif pending:
                from .local import run_here

                run_here(sweep, pending, folder, jobs)
        except KeyboardInterrupt:
            print("Finished runs are kept: the same command does the rest.", file=sys.stderr)
            _gather(sweep, runs, folder)
            raise
        _gather(sweep, runs, folder)
    print((out / "results.csv").resolve(), (out / "index.html").resolve(), sep="\n")
    if failures := folder.failures:
        raise ValueError(f"{len(failures)} of {len(runs)} runs failed; runs.csv lists them. {failures[0]}")


def _reason_to_run(run: Run, record: Record) -> str | None:
    if not record:
        return "missing"
    if record["status"] != "ok":
        return "failed before"
    changed = [key for key in run.state | record["state"] if run.state.get(key) != record["state"].get(key)]
    return f"stale ({changed[0]} changed)" if changed else None


def _gather(sweep: Sweep, runs: list[Run], folder: Folder) -> None:
    """Write the reports, unless they already show these runs."""
    records = [folder.record(run) for run in runs]
    # A stale result must not be reported beside parameters that did not produce it.
    current = [
        each if each.get("state") == run.state else {} for run, each in zip(runs, records, strict=True)
    ]
    shown = digest([[list(run.parameters.items()) for run in runs], list(sweep.grid), current])
    if folder.recall("shown") != shown or not all((folder.path / name).exists() for name in REPORTS):
        from .reports import write_reports

        folder.note("shown", None)
        write_reports(sweep, runs, current, folder)
        folder.note("shown", shown)
