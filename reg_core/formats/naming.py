"""The names of split folders, and of the files in formats that keep one for each text."""

import re
import unicodedata

from reg_core.corpus import SPLITS, Text

_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


class Names:
    """Hands out `annotator/split/id`, safe on every system and never twice, even in another letter case."""

    def __init__(self) -> None:
        self._taken: dict[str, int] = {}

    def stem(self, text: Text) -> str:
        folders = [_safe(text.annotator)] if text.annotator else []
        if folders and split_named(folders[0]):
            folders[0] += "_"
        if text.split in SPLITS:
            folders.append(text.split)
        stem = "/".join([*folders, _safe(text.id)])
        count = self._taken[stem.casefold()] = self._taken.get(stem.casefold(), 0) + 1
        return stem if count == 1 else f"{stem}~{count}"


def split_named(name: str) -> str:
    return _SPLIT_NAMES.get(name.lower(), "")


def _safe(name: str) -> str:
    safe = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", name))[:50].strip("_") or "text"
    return safe + "_" if _RESERVED_ON_WINDOWS.fullmatch(safe) else safe
