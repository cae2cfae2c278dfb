"""Half of a crowd's requests are drafts, and Django's work on one takes longer than storing it.

So an ordinary draft is stored before Django sees it. Anything else goes on to the participant's view, as do all errors.
"""

import re
from contextlib import suppress
from io import BytesIO
from typing import Any
from urllib.parse import parse_qsl

from django.conf import settings
from django.db import DatabaseError

from annotate.base.throttle import over_limit
from annotate.base.turns import in_turn
from experiments.models import Study
from experiments.participants import queries, walking
from experiments.participants.pages import fields_of

_ADDRESS = re.compile(r"/s/([\w-]+)/([\w-]+)/", re.ASCII)
_SMALL = re.compile("[0-9]{1,4}")  # bytes
_ID = re.compile("[0-9]{1,18}")


def took_draft(environ: dict[str, Any]) -> bool:
    """Whether this WSGI request was a draft, which is now stored. Its body can still be read."""
    address, length = _ADDRESS.fullmatch(environ["PATH_INFO"]), environ.get("CONTENT_LENGTH") or ""
    if not (address and environ["REQUEST_METHOD"] == "POST" and _SMALL.fullmatch(length)):
        return False
    body = environ["wsgi.input"].read(int(length))
    environ["wsgi.input"] = BytesIO(body)
    if not body.startswith(b"draft=1&") or over_limit(environ, "requests", settings.REQUESTS_PER_MINUTE):
        return False
    with in_turn(), suppress(Study.DoesNotExist, DatabaseError):
        pairs = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
        form, cleared = dict(pairs), [value for name, value in pairs if name == "cleared"]
        if "closed" not in form and _ID.fullmatch(form.get("page", "")):
            study = queries.study_as_last_read(address[1])
            return walking.save_draft_at_once(study, address[2], int(form["page"]), fields_of(form), cleared)
    return False
