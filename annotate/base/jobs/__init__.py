"""Background work with progress, a stop button and a retry. The table of jobs is the queue.

A job is a function `work(attempt: Attempt, **arguments) -> Outcome` declared with `@named("a_stable_name")`, whose
arguments fit in JSON. An `InputError` fails it with that message. It must be safe to run again after it was cut off.
"""

from annotate.base.jobs.control import fail_abandoned, jobs_of, retry, start, stop
from annotate.base.jobs.running import Attempt, Outcome, named

__all__ = ["Attempt", "Outcome", "fail_abandoned", "jobs_of", "named", "retry", "start", "stop"]
