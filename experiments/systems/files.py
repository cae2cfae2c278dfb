"""The stored folders of a model, and uploads opened by a worker."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from django.core.files.storage import default_storage

from annotate.base.storage import stored_folder
from experiments.models.runs import TrainedModel
from reg_core.errors import InputError
from reg_core.formats.archives import open_zip, unpack

Part = Literal["folder", "upload", "embeddings", "checkpoint"]
TEMPORARY_PARTS: tuple[Part, ...] = ("upload", "embeddings", "checkpoint")


def replace_part(model: TrainedModel, part: Part, stored: str) -> None:
    """Point the model at another stored folder, or at none, and delete the one it had."""
    if not TrainedModel.objects.filter(pk=model.pk).update(**{str(part): stored}):
        discard(stored)
        raise InputError(f"“{model.name}” has been deleted")
    discard(getattr(model, part))
    setattr(model, part, stored)


def discard(*stored: str) -> None:
    for name in filter(None, stored):
        default_storage.delete(name)


@contextmanager
def opened_upload(stored: str) -> Iterator[Path]:
    """A temporary folder with one uploaded file, or with what it holds if it is a zip."""
    with stored_folder(stored) as received, tempfile.TemporaryDirectory() as scratch:
        (upload,) = received.iterdir()
        folder = Path(scratch, "upload")  # nested, because readers look for profiles beside their data
        folder.mkdir()
        if upload.suffix.lower() == ".zip":
            _extract(upload, folder)
        else:
            upload.rename(folder / upload.name)
        with paths_hidden(folder):
            yield folder


def find_folder(root: Path, is_wanted: Callable[[Path], bool]) -> Path:
    """Search the subfolders too, since people zip a folder as often as its contents. Defaults to the root."""
    folders = (path for path in root.rglob("*") if path.is_dir())
    return next(filter(is_wanted, [root, *sorted(folders, key=lambda path: (len(path.parts), path))]), root)


@contextmanager
def paths_hidden(folder: Path) -> Iterator[None]:
    """Remove the server's folder from any error message, leaving the file names that the uploader knows."""
    try:
        yield
    except InputError as error:
        message = str(error).replace(f"{folder}{os.sep}", "").replace(str(folder), "the upload")
        raise InputError(message) from None


def _extract(path: Path, folder: Path) -> None:
    with open_zip(path) as archive:
        for member in archive.infolist():
            name = Path(member.filename.replace("\\", "/"))
            is_clutter = any(part.startswith((".", "__MACOSX")) for part in name.parts)
            if member.filename.endswith(("/", "\\")) or is_clutter:
                continue
            try:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(unpack(archive, member))
            except OSError as error:
                raise InputError(f"{member.filename[:80]!r} cannot be unpacked: {error.strerror}") from None
