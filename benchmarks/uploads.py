"""The web process's peak memory on each upload route, for small files that unpack to much and for large legal ones.

python benchmarks/uploads.py [--only WORD]

All go to one server without a worker, so a peak includes what earlier uploads left behind. It needs Linux, and 2 GB
of disk.
"""

import argparse
import io
import re
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import openpyxl
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from served import regweb_side
from served.loopback import HOST, server

from reg_core.corpus import Mention, Text
from reg_core.limits import MAX_SMALL_FILE_BYTES, MAX_UPLOAD_BYTES

MB = 1024**2
LARGEST, SMALL = MAX_UPLOAD_BYTES - MB, MAX_SMALL_FILE_BYTES - MB // 10
STRINGS = "xl/sharedStrings.xml"
CSRF_TOKEN = "a" * 32
STUDY = b'slug = "uploaded"\nkind = "rating"\n'

Files = dict[str, tuple[str, bytes]]  # by field, a name and the content


def zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def empty_objects(size: int) -> bytes:
    return b"[" + b"{}," * (size // 3) + b"{}]"


def workbook(header: list[str], text: str, rows: int, styles: int = 0) -> bytes:
    """Its last column repeats one shared string, which the file holds once."""
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.worksheets[0].append(header)
    for number in range(rows):
        book.worksheets[0].append([number, "a", "TEXT"][-len(header) :])
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name, old, new in [
        ("xl/worksheets/sheet1.xml", 't="inlineStr"><is><t>TEXT</t></is>', 't="s"><v>0</v>'),
        ("xl/styles.xml", "</cellXfs>", "<xf/>" * styles + "</cellXfs>"),
        (
            "[Content_Types].xml",
            "</Types>",
            f'<Override PartName="/{STRINGS}" ContentType="{SHARED_STRINGS}"/></Types>',
        ),
    ]:
        parts[name] = parts[name].replace(old.encode(), new.encode())
    parts[STRINGS] = f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{text}</t></si></sst>'.encode()
    return zipped(parts)


def table(size: int, words: int) -> bytes:
    row = "{},{},A" + " word" * words + "\n"
    rows = size // len(row.format(10**6, "a"))
    return ("item,system,text\n" + "".join(row.format(n // 2, "ab"[n % 2]) for n in range(rows))).encode()


def cases() -> Iterator[tuple[str, str, dict[str, str], Files]]:
    """A label, the route, its other fields, and its files. Sizes lie just inside each limit."""
    training = {"system": "ferreira", "size": "standard", "context": "names", "seed": "1"}
    routes = {
        "corpus": ("/p/lab/import/", "uploads", {}),
        "model": ("/p/lab/systems/upload-model/", "file", {}),
        "training corpus": ("/p/lab/systems/train/", "corpus", training),
        "output": ("/p/lab/systems/upload-output/", "file", {"texts": "gold"}),
        "analysis": ("/analyse/agreement/", "file", {"item": "item", "rater": "system", "label": "text"}),
        "study zip": ("/p/lab/import-study/", "file", {}),
        "compared zip": ("/p/lab/studies/pilot/compare/", "file", {}),
    }
    largest = ("a.csv", table(LARGEST, 200))
    files = {
        "199 MB": largest,
        "zip of 100 MB": ("a.zip", zipped({"report.json": empty_objects(100 * MB)})),
        "zip of 2 MB": ("a.zip", zipped({"report.json": empty_objects(2 * MB - 100)})),
        "2 MB of JSON": ("a.json", empty_objects(2 * MB - 100)),
        "2 MB of rows": ("a.csv", b"line,expression\n" + b"1,a\n" * (2 * MB // 4 - 10)),
        "repeated cell": ("a.xlsx", workbook(["line", "expression"], "a " * 16_000, 12_000)),
    }
    for route, (path, field, fields) in routes.items():
        for name, file in files.items():
            yield f"{route}: {name}", path, fields, {field: file}

    path, columns = "/p/lab/new-study/file/", ["item", "system", "text"]
    yield "study file: 199 MB", path, {}, {"file": largest}
    yield (
        "study file: 10 MB of lists",
        path,
        {},
        {"file": ("a.toml", STUDY + b"texts=[" + b"[]," * (SMALL // 3) + b"]")},
    )
    keys = b"".join(b"k%d=1\n" % number for number in range(SMALL // 12))
    headers = b"".join(b"[t%d]\n" % number for number in range(149_000))
    yield "study file: keys and tables", path, {}, {"file": ("a.toml", STUDY + keys + headers)}
    tables = {
        "199 MB": largest,
        "10 MB of short rows": ("a.csv", table(SMALL, 0)),
        "10 MB of long rows": ("a.csv", table(SMALL, 120)),
        "repeated cell": ("a.xlsx", workbook(columns, "a " * 16_000, 12_000)),
        "10 MB of styles": ("a.xlsx", workbook(columns, "a", 2, styles=SMALL // 5)),
    }
    for name, file in tables.items():
        yield f"passages: {name}", path, {}, {"file": ("a.toml", STUDY), "passages": file}


def prepare() -> str:
    """Return the session of a researcher whose project has a text and a study."""
    from django.conf import settings
    from django.test import Client

    from annotate.base.accounts.links import create_user
    from annotate.base.projects.services import create_project
    from annotate.corpus.importing import import_texts
    from experiments.studies.services import create_study

    researcher, browser = create_user("researcher", is_staff=True), Client()
    project = create_project("lab", "Lab", researcher)
    import_texts(project, [Text("arle", "Arle", "Arle is a river.", mentions=(Mention(0, 4, "subject", "name"),))])
    create_study({"slug": "pilot", "kind": "choice"}, project)
    browser.force_login(researcher, settings.AUTHENTICATION_BACKENDS[-1])
    return browser.cookies["sessionid"].value


def post(port: int, session: str, path: str, fields: dict[str, str], files: Files) -> str:
    """Return what came of it."""
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

    uploads = {field: SimpleUploadedFile(*file) for field, file in files.items()}
    body = encode_multipart(BOUNDARY, {"encoding": "utf-8", **fields, **uploads})
    cookies = f"sessionid={session}; csrftoken={CSRF_TOKEN}"
    headers = {"Content-Type": MULTIPART_CONTENT, "Cookie": cookies, "X-CSRFToken": CSRF_TOKEN}
    with closing(HTTPConnection(HOST, port, timeout=600)) as connection:
        connection.request("POST", path, body, headers)
        response = connection.getresponse()
        refusal = re.search(r"(?s)There is a problem.*?<li>(?:<[^>]*>)*([^<]{1,70})", response.read().decode())
    return f"{response.status} {response.headers.get('Location') or (refusal[1].strip() if refusal else '')}"


def descendants(process: str = "self") -> Iterator[Path]:
    for thread in Path(f"/proc/{process}/task").glob("*/children"):
        for child in thread.read_text().split():
            yield Path("/proc", child)
            yield from descendants(child)


def take_peak_megabytes() -> int:
    """The largest among the server's processes, since the last call."""
    peak = 0
    for process in descendants():
        peak = max(peak, int(re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0]))
        (process / "clear_refs").write_text("5")
    return peak // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="run the cases whose label holds this")
    only = parser.parse_args().only
    command = [sys.executable, "-m", "regweb", "serve", "--no-worker", "--processes", "1"]
    with tempfile.TemporaryDirectory() as scratch:
        regweb_side.open_installation(Path(scratch), "")
        session = prepare()
        print(f"{'upload':36}{'sent, KB':>10}{'peak, MB':>10}{'seconds':>9}  answer")
        with server(command, Path(scratch), "/healthz") as port:
            for number, (label, path, fields, files) in enumerate(cases()):
                if only in label:
                    started = time.monotonic()
                    answer = post(port, session, path, fields | dict.fromkeys(["name", "slug"], f"n{number}"), files)
                    seconds, sent = time.monotonic() - started, sum(len(content) for _, content in files.values())
                    peak = take_peak_megabytes()
                    print(f"{label:36}{sent // 1024:10,}{peak:10,}{seconds:9.1f}  {answer}", flush=True)


if __name__ == "__main__":
    main()
