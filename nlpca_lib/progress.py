"""Tell whoever runs a notebook how far a long cell has come, and leave no output in the notebook."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

KEY = "nlpca_progress"

Step = TypeVar("Step")


def announce(steps: Sequence[Step]) -> Iterator[Step]:
    """Yield the steps, and show their count on the progress bar of the command that runs the notebook."""
    from IPython.display import publish_display_data

    for number, step in enumerate(steps, 1):
        # An update to a display that does not exist reaches the runner, and nothing shows or stores it.
        text = f"fit {number} of {len(steps)}"
        publish_display_data({}, {KEY: text}, transient={"display_id": KEY}, update=True)
        yield step
