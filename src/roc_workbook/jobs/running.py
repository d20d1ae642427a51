"""Runs a job, and turns whatever stops it into a refusal."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeVar

from roc_workbook.common.progress import Reporter
from roc_workbook.errors import COUNT_THEM, CheckError, Choice, InputError
from roc_workbook.jobs.request import Request, open_choices
from roc_workbook.messages import Text

_Outcome = TypeVar("_Outcome")


class Refusal(NamedTuple):
    """Why a job was not done. With choices, it is a question."""

    message: Text
    choices: Sequence[Choice] = ()
    # Whether our formulas disagree with Python. Otherwise the cause lies in the request or in the system.
    is_failed_check: bool = False


def run(
    job: Callable[[Request, Reporter], _Outcome],
    request: Request,
    reporter: Reporter,
    lacking: Collection[str] = (),
) -> _Outcome | Refusal:
    """No choice is offered that needs one of the options which the front is `lacking`."""
    try:
        return job(request, reporter)
    except InputError as error:
        return Refusal(error.message, open_choices(error.choices, request, lacking))
    except CheckError as error:
        return Refusal(str(error), is_failed_check=True)
    except OSError as error:
        # No step expected it, as with a full disk under a temporary file.
        place = error.filename or "The work stopped"
        return Refusal(f"{place}: {error.strerror or error}. Nothing was written.")
    except MemoryError:
        return Refusal("There is not enough memory for these cases." + COUNT_THEM)
