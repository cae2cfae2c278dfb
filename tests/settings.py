"""The real settings, in a scratch home, with jobs run at once. `TEST_DATABASE_URL` selects PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["REGWEB_HOME"] = tempfile.mkdtemp(prefix="regweb-tests-")
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the tests' thread
atexit.register(shutil.rmtree, os.environ["REGWEB_HOME"], ignore_errors=True)

from regweb.settings import *  # noqa: E402, F403
from regweb.settings import DATABASES, HOME  # noqa: E402

# A file, unlike SQLite in memory, locks between threads as it does when serving.
_name = f"test_regweb_{os.getpid()}" if os.environ["DATABASE_URL"] else str(HOME / "test.sqlite3")
DATABASES["default"] |= {"TEST": {"NAME": _name}, "CONN_MAX_AGE": 0}
RUN_JOBS_AT_ONCE = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WIKIPEDIA_API = ""  # tests point it at their own mock
MEDIA_URL = "/unused/"
