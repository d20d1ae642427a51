"""The job that checks a saved workbook."""

from roc_workbook.check.report import CheckReport
from roc_workbook.common.progress import Reporter
from roc_workbook.errors import InputError
from roc_workbook.jobs.request import Request
from roc_workbook.messages import Message, Option
from roc_workbook.options import refuse_beside


def check(request: Request, reporter: Reporter) -> CheckReport:
    # It is imported here, so that a plain workbook does not wait for it.
    from roc_workbook.check.run import check_saved

    if "file" in request:
        raise InputError(Message("{check} takes one workbook, and no input file."))
    refuse_beside(Option("check"), request, sorted(request.keys() - {"check", "json"}))
    return check_saved(request["check"], reporter.stage)
