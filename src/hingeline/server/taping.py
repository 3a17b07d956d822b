"""Record a live stage."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from hingeline.record.writer import SAMPLE_INTERVAL_S, RecordingWriter
from hingeline.server.stage import Session

_EARLY_S = 0.009  # ticks wander, and the one nearest to the due time is wanted


@contextmanager
def record_session(stage: Session[Any], path: Path) -> Iterator[RecordingWriter]:
    """From when a page first sees it move, until the block ends. An aircraft that is only previewed is left out."""
    waited_s, last_s = stage.time_s, 0.0
    start_s: float | None = None
    flights: dict[int, int] = {}

    def observe(is_last: bool = False) -> None:
        nonlocal waited_s, start_s, last_s, flights
        if start_s is None:
            if not stage.clients or stage.time_s == waited_s:
                waited_s = stage.time_s
                return
            start_s = stage.time_s
        now = {pilot_id: pilot.flight_number for pilot_id, pilot in stage.in_view().items()}
        if (
            now != flights and stage.paused and stage.time_s - last_s < SAMPLE_INTERVAL_S
        ):  # a preview, until it is flown
            return
        if is_last or now != flights or stage.time_s - last_s > SAMPLE_INTERVAL_S - _EARLY_S:
            flights, last_s = now, stage.time_s
            tape.add(stage.time_s - start_s, stage.scenery, stage.in_view())

    with closing(RecordingWriter(path, is_live=True)) as tape:
        stage.observers.append(observe)
        try:
            yield tape
        finally:
            stage.observers.remove(observe)
            observe(is_last=True)
