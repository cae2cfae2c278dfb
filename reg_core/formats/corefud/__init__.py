"""CorefUD: CoNLL-U whose last column opens and closes mentions, as in `Entity=(e1-person-2` and `Entity=e1)`."""

from reg_core.formats.corefud.reading import detect, read
from reg_core.formats.corefud.writing import write, write_files

__all__ = ["detect", "read", "write", "write_files"]
