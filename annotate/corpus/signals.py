"""What other apps may hear of a project's texts. Each is sent inside the transaction that makes the change."""

from django.dispatch import Signal

text_deleted = Signal()  # with `document`, just before it goes
texts_added = Signal()  # with `project` and `documents`
