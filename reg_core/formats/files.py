"""The files of an import, with zips as if they were folders, and the names of the files of an export."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

from reg_core import limits
from reg_core.corpus import SPLITS, Text
from reg_core.errors import InputError
from reg_core.formats.archives import open_member, open_zip
from reg_core.formats.base import Problem
from reg_core.formats.decoding import Opener, TextLines, text_chunks
from reg_core.formats.webnlg import PROFILES_FILE, is_webnlg
from reg_core.languages import language_of
from reg_core.roles import ROLES, Role

Answer = TypeVar("Answer")

_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
_TREEBANK = re.compile(r"[a-z]{2,3}_\w+-(coref)?ud\b", re.IGNORECASE)
_ONTONOTES = {"english": "en", "chinese": "zh", "arabic": "ar"}
_DOCUMENT_LINES = limits.MAX_TEXT_LENGTH
_ABOUT_THE_CORPUS = re.compile(r"(readme|licen[cs]e)(\.txt|\.md)?|.*\.dtd", re.IGNORECASE)


class Batch:
    """The files of one import. Some formats spread a text, or its annotators, over several of them."""

    def __init__(self, files: Sequence["File"] = (), format: str | None = None) -> None:
        self.files = files
        self.format = format  # the one that the user named
        self.by_name = {(file.path.with_suffix(""), file.suffix): file for file in files}
        self._answers: dict[object, Any] = {}

    def once(self, question: Callable[["Batch"], Answer]) -> Answer:
        """Ask something of all the files, and remember the answer for the next one."""
        if question not in self._answers:
            self._answers[question] = question(self)
        answer: Answer = self._answers[question]
        return answer


@dataclass(slots=True)
class File:
    name: str  # as the user knows it: relative, with forward slashes
    size: int
    split: str  # the one that its folder names
    encoding: str
    _open: Opener
    roles: Sequence[Role] = ROLES  # that its marks may have
    language: str = ""  # of those of its texts that name none
    on_progress: Callable[[float], None] = lambda share: None
    batch: Batch = field(default_factory=Batch, repr=False, compare=False)

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def folder(self) -> str:
        """The folder that holds it, not counting those that name a split."""
        return "/".join(part for part in self.path.parent.parts if not split_named(part))

    @property
    def folder_name(self) -> str:
        return self.folder.rpartition("/")[2].removesuffix(".zip")

    @property
    def title(self) -> str:
        return unicodedata.normalize("NFC", self.path.stem).replace("_", " ").strip()  # macOS decomposes accents

    @property
    def is_about_corpus(self) -> bool:
        return len(self.batch.files) > 1 and bool(_ABOUT_THE_CORPUS.fullmatch(self.path.name))

    def beside(self, suffix: str) -> "File | None":
        """The file of the same name with that suffix."""
        return self.batch.by_name.get((self.path.with_suffix(""), suffix))

    def opening(self) -> str:
        """Enough of its text to tell its format."""
        with suppress(InputError):  # reported when the file is read
            return next(filter(str.strip, self.chunks()), "").lstrip()[:4096]
        return ""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.size > limits.MAX_UNPACKED_BYTES:
            raise InputError(f"the file is larger than the limit of {limits.MAX_UNPACKED_BYTES // 1024**2:,} MB")
        try:
            with self._open() as stream:
                yield stream
        except OSError as error:
            raise InputError(error.strerror or "the file cannot be read") from None

    def chunks(self) -> Iterator[str]:
        return text_chunks(self.open, self.encoding)

    def text(self) -> str:
        """All of a file that holds one text."""
        if self.size > limits.MAX_ENTRY_LENGTH:
            raise InputError(f"it is too large for one text, whose limit is {limits.MAX_TEXT_LENGTH:,} characters")
        return "".join(self.chunks())

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        """The lines without their line ends, numbered from 1. Reports progress through them."""
        lines = TextLines(self.open, self.encoding)
        for number, line in enumerate(lines, 1):
            yield number, line.rstrip("\r\n")
            if number % 100 == 0:
                self.on_progress(number / lines.count)

    def documents(self, opening: re.Pattern[str]) -> Iterator[list[tuple[int, str]]]:
        """The numbered lines of each document, in a file with a word a line and comments after "#".

        A document starts at a line that `opening` matches. One that is too long is cut short, for `check_length`.
        """
        lines: list[tuple[int, str]] = []
        has_words, length = False, 0
        for number, line in self.numbered_lines():
            if has_words and opening.match(line):
                yield lines
                lines, has_words, length = [], False, 0
            has_words = has_words or (bool(line.strip()) and not line.startswith("#"))
            if len(lines) <= _DOCUMENT_LINES and length <= limits.MAX_ENTRY_LENGTH:
                lines.append((number, line))
                length += len(line)
        if not lines:
            raise InputError("the file is empty")
        yield lines

    def language_and_split(self) -> dict[str, str]:
        """What its name says, as treebanks are named: `cs_pdt-ud-train.conllu`, or `dev.english.v4_gold_conll`."""
        parts = re.split(r"[-_.]", self.path.stem.lower())
        is_code = _TREEBANK.match(self.path.stem) or (len(parts) > 1 and language_of(parts[0]).name)
        language = parts[0] if is_code else next(filter(None, map(_ONTONOTES.get, [*parts, *self.path.parts])), "")
        split = next(filter(None, map(split_named, reversed(parts))), "")
        return {"language": self.language or language, "split": split}


class FileNames:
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
        uses = self._taken[stem.casefold()] = self._taken.get(stem.casefold(), 0) + 1
        return stem if uses == 1 else f"{stem}~{uses}"


def split_named(name: str) -> str:
    return _SPLIT_NAMES.get(name.lower(), "")


def check_length(lines: Sequence[tuple[int, str]]) -> None:
    if len(lines) > _DOCUMENT_LINES or sum(len(line) for _, line in lines) > limits.MAX_ENTRY_LENGTH:
        raise InputError(f"it is too long for one text, whose limit is {limits.MAX_TEXT_LENGTH:,} characters; split it")


def in_several(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether one thing stands in more than one place, as a text does when several people annotated it."""
    places = defaultdict(set)
    for thing, place in pairs:
        places[thing].add(place)
    return any(len(found) > 1 for found in places.values())


def find_files(paths: Sequence[Path], encoding: str, stack: ExitStack) -> Iterator[File | Problem]:
    """Zips stay open until `stack` closes, and share the limits on their unpacked size and number of files."""
    room, zipped = limits.MAX_UNPACKED_BYTES, 0
    for given, label in zip(paths, _labels(paths), strict=True):
        for path, name, folders in _walk(given, label):
            try:
                size = path.stat().st_size
                if path.suffix.lower() != ".zip":
                    yield File(name, size, _split(folders), encoding, partial(_open_bytes, path))
                    continue
                archive = stack.enter_context(open_zip(path, room))
                if (zipped := zipped + len(archive.infolist())) > limits.MAX_ZIPPED_FILES:
                    raise InputError(f"one import takes up to {limits.MAX_ZIPPED_FILES:,} zipped files; split it")
            except (InputError, OSError) as error:
                yield Problem(name, getattr(error, "strerror", None) or str(error))
                continue
            members = [(PurePosixPath(m.filename.replace("\\", "/")), m) for m in archive.infolist()]
            room -= sum(member.file_size for _, member in members)
            for inner, member in sorted(members, key=lambda pair: pair[0].parts):
                if not member.filename.endswith(("/", "\\")) and not any(map(_is_clutter, inner.parts)):
                    split = _split([*folders, path.stem, *inner.parent.parts])
                    opener = partial(open_member, archive, member)
                    yield File(f"{name}/{inner}", member.file_size, split, encoding, opener)


def _labels(paths: Sequence[Path]) -> list[Path]:
    """What each path is called in messages: as few of its last parts as tell it from the others."""
    if len(paths) == 1 and paths[0].is_dir():
        return [Path()]
    wholes = [_absolute(path).parts[1:] for path in paths]
    size = next(size for size in count(1) if len({whole[-size:] for whole in wholes}) == len(set(wholes)))
    return [Path(*whole[-size:]) for whole in wholes]


def _open_bytes(path: Path) -> IO[bytes]:
    return path.open("rb")


def _walk(given: Path, label: Path) -> Iterator[tuple[Path, str, list[str]]]:
    """Each file with its name, and the folders that may name its split."""
    if not given.is_dir():
        # A brat file is nothing without its text, so naming it names the files that belong to it.
        beside = [given.with_suffix(end) for end in (".txt", ".meta")] if given.suffix.lower() == ".ann" else []
        for path in (given, *(path for path in beside if path.is_file())):
            yield path, _printable(label.parent / path.name), [_absolute(given).parent.name]
        return
    profiles = _absolute(given).parent / PROFILES_FILE
    if is_webnlg(given) and profiles.is_file() and not (given / PROFILES_FILE).exists():
        yield profiles, _printable(label.parent / PROFILES_FILE), []  # WebNLG's splits share their profiles
    for path in sorted(given.rglob("*"), key=lambda path: path.parts):
        inner = path.relative_to(given)
        if path.is_file() and not any(map(_is_clutter, inner.parts)):
            yield path, _printable(label / inner), [_absolute(given).name, *inner.parent.parts]


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name, which `resolve` would lose)


def _printable(name: Path) -> str:
    return name.as_posix().encode(errors="replace").decode()


def _safe(name: str) -> str:
    safe = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", name))[:50].strip("_") or "text"
    return safe + "_" if _RESERVED_ON_WINDOWS.fullmatch(safe) else safe


def _is_clutter(name: str) -> bool:
    """What operating systems and office programs leave beside people's files."""
    return name.startswith((".", "~$")) or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _split(folders: Sequence[str]) -> str:
    return next(filter(None, map(split_named, reversed(folders))), "")
