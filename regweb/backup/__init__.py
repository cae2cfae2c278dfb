"""Backups: a zip of plain JSON and the stored files, which any later release opens on either database.

manifest.json        format, regweb's version, the applied migrations, and each table's columns and row count
tables/LABEL.jsonl   a JSON array for each row
files/NAME           Django's storage
"""

from regweb.backup.restoring import restore_backup
from regweb.backup.writing import write_backup

__all__ = ["restore_backup", "write_backup"]
