"""The `regweb` command with one more job, which a worker can be killed in."""

from pathlib import Path

from regweb.cli import main
from regweb.database import set_up_django
from tests.support.processes import wait_until

set_up_django()

from annotate.base import jobs  # noqa: E402


@jobs.named("wait")
def job_that_waits(attempt, until):
    wait_until(Path(until).exists)
    return jobs.Outcome("The wait is over.")


if __name__ == "__main__":
    main()
