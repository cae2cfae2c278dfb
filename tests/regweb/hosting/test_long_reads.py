from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from annotate.corpus.importing import import_texts
from annotate.corpus.selectors import texts_of
from annotate.projects.services import change_settings
from tests.support.texts import invented_texts


def test_a_job_can_write_in_the_middle_of_a_long_read_while_others_save(transactional_db, project):
    def save_elsewhere():
        change_settings(project, name="Renamed")
        connection.close()

    import_texts(project, invented_texts(1200))
    texts = texts_of(project.documents.all())
    first = next(texts)
    with ThreadPoolExecutor() as pool:
        pool.submit(save_elsewhere).result()

    change_settings(project, guidelines="Written while reading.")

    assert [first, *texts] == invented_texts(1200)
