from collections import Counter
from datetime import timedelta

from django.utils import timezone

from annotate.base import jobs
from annotate.models import Job, Place, Revision
from tests.support.processes import wait_until
from tests.support.waiting_job import job_that_waits


def test_every_acknowledged_save_outlives_kill_9(installation, project, under_load):
    server = installation.serve("--no-worker").ready()
    with under_load(server.port) as saves:
        server.kill_all()

    installation.serve("--no-worker", port=server.port).ready()
    with under_load(server.port) as later_saves:
        pass

    stored = {(kept.assignment_id, kept.number, kept.mentions[0]["comment"]) for kept in Revision.objects.all()}
    assert min(len(saves), len(later_saves)) >= 40
    assert stored >= {*saves, *later_saves}
    places = project.pool.places.filter(state__in=[Place.State.HELD, Place.State.COUNTED])
    taken = dict(project.pool.items.exclude(taken=0).values_list("pk", "taken"))
    assert taken == Counter(places.values_list("item", flat=True))


def test_a_job_whose_worker_died_shows_as_failed_and_can_be_retried(
    installation, project, researcher, client_for, settings, tmp_path
):
    settings.RUN_JOBS_AT_ONCE = False
    client, go_on = client_for(researcher), tmp_path / "go-on"
    worker = installation.start("worker", module=job_that_waits.__module__)
    job = jobs.start(job_that_waits, "Waiting", project, researcher, until=str(go_on))
    this = Job.objects.filter(pk=job.pk)
    wait_until(lambda: worker.poll() or this.filter(state=Job.State.RUNNING).exists())
    assert "Retry" not in client.get(job.get_absolute_url()).text

    worker.kill_all()
    this.update(heartbeat=timezone.now() - timedelta(minutes=1))  # rather than wait for that minute
    page = client.get(job.get_absolute_url()).text
    assert "Its worker stopped before it was finished." in page and "Retry" in page

    go_on.touch()
    client.post(f"{job.get_absolute_url()}retry/")
    # This one has no task, as after a restore, or a crash just as it was started.
    orphan = Job.objects.create(function=job.function, arguments=job.arguments, queue="training")
    installation.start("worker", module=job_that_waits.__module__)
    wait_until(lambda: Job.objects.filter(pk__in=[job.pk, orphan.pk], state=Job.State.DONE).count() == 2)
    assert "The wait is over." in client.get(job.get_absolute_url()).text
