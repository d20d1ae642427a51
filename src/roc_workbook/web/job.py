"""Work that a visitor has asked for. A newer request stops the one before it."""

import asyncio
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from htmltools import tags

from roc_workbook import limits
from roc_workbook.jobs import Refusal, Reporter
from roc_workbook.web.processes import STOPPED, in_process
from roc_workbook.web.visitor import Visitor
from roc_workbook.web.work import Made

# Long jobs take turns among themselves, so that they never hold up a first look at someone's data.
_TURNS = {is_long: asyncio.Semaphore(limits.JOBS_AT_ONCE) for is_long in (False, True)}


class Job:
    def __init__(self, visitor: Visitor, on_done: Callable[[], None], is_long: bool = True) -> None:
        self._visitor = visitor
        self._on_done = on_done
        self._is_long = is_long
        self._task: asyncio.Task[None] | None = None
        self._folder: Path | None = None
        # What the work gave, or None while there is nothing. Files get an address, by their names.
        self.outcome: Any = None
        self.links: dict[str, str] = {}

    @property
    def is_running(self) -> bool:
        return self._task is not None

    def start(self, work: Callable[[Reporter], Any]) -> None:
        self.clear()
        self._task = asyncio.create_task(self._run(work))
        self._visitor.tasks.add(self._task)
        self._task.add_done_callback(self._visitor.tasks.discard)

    def clear(self) -> None:
        """What was made must not pass for the outcome of other files or options."""
        if self._task:
            self._task.cancel()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        self._visitor.progress.pop(self, None)
        self._task = self._folder = self.outcome = None
        self.links = {}

    def say(self, problem: str) -> None:
        """Says something in view, until the job is started again or cleared."""
        self._visitor.progress[self] = tags.p(problem, class_="refusal", role="alert")

    def _report(self, stage: str) -> None:
        if self._is_long:
            self._visitor.progress[self] = tags.p(f"{stage}…")
            self._visitor.show()

    async def _run(self, work: Callable[[Reporter], Any]) -> None:
        self._report("Starting")
        try:
            async with _TURNS[self._is_long]:
                folder = Path(tempfile.mkdtemp(dir=self._visitor.folder))
                self.outcome = await in_process(work, folder, self._report)
            self._folder = folder
        except OSError as error:
            self.outcome = Refusal(f"The work could not start: {error.strerror}.")
        self._task = None
        self._visitor.progress.pop(self, None)
        if self.outcome is STOPPED:
            self.say(str(STOPPED.message))
        if isinstance(self.outcome, Made):
            self.links = {
                name: self._visitor.offer(name, folder / path) for name, path in self.outcome.files.items()
            }
        self._on_done()
