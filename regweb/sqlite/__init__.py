"""Django's SQLite backend, changed so that jobs and people can work at the same time."""
