"""The web process's peak memory on each upload route, for small files that unpack to much and for large legal ones.

python benchmarks/uploads.py [--only WORD]

Each upload goes to a fresh server without a worker. Linux only: the peak is the kernel's VmHWM.
"""

import argparse
import io
import re
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import openpyxl
from served import regweb_side
from served.loopback import HOST, server

from reg_core.corpus import Mention, Text
from reg_core.limits import MAX_SMALL_FILE_BYTES, MAX_UPLOAD_BYTES

MB = 1024**2
LARGEST, SMALL = MAX_UPLOAD_BYTES - MB, MAX_SMALL_FILE_BYTES - MB // 10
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
    sheet = "xl/worksheets/sheet1.xml"
    if "xl/sharedStrings.xml" in parts:
        parts["xl/sharedStrings.xml"] = parts["xl/sharedStrings.xml"].replace(b"TEXT", text.encode())
    else:
        parts[sheet] = parts[sheet].replace(b't="inlineStr"><is><t>TEXT</t></is>', b't="s"><v>0</v>')
        namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
        parts["xl/sharedStrings.xml"] = f'<sst xmlns="{namespace}"><si><t>{text}</t></si></sst>'.encode()
    parts["xl/styles.xml"] = parts["xl/styles.xml"].replace(b"</cellXfs>", b"<xf/>" * styles + b"</cellXfs>")
    return zipped(parts)


def table(size: int, words: int) -> bytes:
    row = "{},{},A" + " word" * words + "\n"
    rows = size // len(row.format(10**6, "a"))
    return ("item,system,text\n" + "".join(row.format(n // 2, "ab"[n % 2]) for n in range(rows))).encode()


def cases() -> Iterator[tuple[str, str, dict[str, str], Callable[[], Files]]]:
    """A label, the route, its other fields, and its files."""
    unread = {
        "corpus": ("/p/lab/import/", "uploads", {}),
        "model": ("/p/lab/systems/upload-model/", "file", {"name": "m"}),
        "training corpus": ("/p/lab/systems/train/", "corpus", {"system": "ferreira", "size": "standard", "seed": "1"}),
        "output": ("/p/lab/systems/upload-output/", "file", {"name": "o", "texts": "gold"}),
        "analysis": ("/analyse/agreement/", "file", {"item": "item", "rater": "system", "label": "text"}),
        "study zip": ("/p/lab/import-study/", "file", {}),
        "compared zip": ("/p/lab/studies/pilot/compare/", "file", {}),
    }
    files = {
        "199 MB": lambda: ("a.csv", b"1,a,it\n" * (LARGEST // 7)),
        "zip of 30 MB": lambda: ("a.zip", zipped({"report.json": empty_objects(30 * MB)})),
        "zip of 2 MB": lambda: ("a.zip", zipped({"report.json": empty_objects(2 * MB - 100)})),
        "5 MB of JSON": lambda: ("a.json", empty_objects(5 * MB - 100)),
        "5 MB of lines": lambda: ("a.csv", b"line,expression\n" + b"1,a\n" * (5 * MB // 4 - 10)),
        "repeated cell": lambda: ("a.xlsx", workbook(["line", "slot_id", "expression"], "a " * 16_000, 25_000)),
    }
    for route, (path, field, fields) in unread.items():
        for name, make in files.items():
            yield f"{route}: {name}", path, fields, lambda field=field, make=make: {field: make()}

    columns = ["item", "system", "text"]
    study_files = {
        "199 MB": lambda: b"#" * LARGEST,
        "10 MB of lists": lambda: STUDY + b"texts = [" + b"[]," * (SMALL // 3) + b"]",
    }
    tables = {
        "199 MB": lambda: ("a.csv", table(LARGEST - 20 * MB, 200)),
        "10 MB of short rows": lambda: ("a.csv", table(SMALL, 0)),
        "10 MB of passages": lambda: ("a.csv", table(SMALL, 100)),
        "repeated cell": lambda: ("a.xlsx", workbook(columns, "a " * 16_000, 25_000)),
        "10 MB of styles": lambda: ("a.xlsx", workbook(columns, "a", 2, styles=SMALL // 5)),
    }
    path = "/p/lab/new-study/file/"
    for name, content in study_files.items():
        yield f"study file: {name}", path, {}, lambda content=content: {"file": ("a.toml", content())}
    for name, make in tables.items():
        yield f"passages: {name}", path, {}, lambda make=make: {"file": ("a.toml", STUDY), "passages": make()}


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
    body = encode_multipart(BOUNDARY, {"encoding": "utf-8", "context": "names", **fields, **uploads})
    cookies = f"sessionid={session}; csrftoken={CSRF_TOKEN}"
    headers = {"Content-Type": MULTIPART_CONTENT, "Cookie": cookies, "X-CSRFToken": CSRF_TOKEN}
    with closing(HTTPConnection(HOST, port, timeout=600)) as connection:
        connection.request("POST", path, body, headers)
        response = connection.getresponse()
        refusal = re.search(r'class="[^"]*error[^"]*"[^>]*>(?:\s|<[^>]*>)*([^<]{1,70})', response.read().decode())
    return f"{response.status} {response.headers.get('Location') or (refusal[1].strip() if refusal else '')}"


def peak_megabytes(process: str = "self") -> int:
    """The largest peak among the descendants of a process."""
    threads = Path(f"/proc/{process}/task").glob("*/children")
    children = [child for thread in threads for child in thread.read_text().split()]
    peaks = [re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child}/status").read_text()) for child in children]
    return max([0, *(int(peak[1]) // 1024 for peak in peaks if peak), *map(peak_megabytes, children)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="run the cases whose label holds this")
    only = parser.parse_args().only
    command = [sys.executable, "-m", "regweb", "serve", "--no-worker", "--processes", "1"]
    with tempfile.TemporaryDirectory() as scratch:
        regweb_side.open_installation(Path(scratch), "")
        from annotate.base.storage import stored_names

        session = prepare()
        print(f"{'upload':36}{'sent, KB':>10}{'peak, MB':>10}{'seconds':>9}  answer")
        for label, path, fields, make in cases():
            if only not in label:
                continue
            files = make()
            with server(command, Path(scratch), "/healthz") as port:
                started = time.monotonic()
                answer = post(port, session, path, fields | {"name": f"n{port}", "slug": f"s{port}"}, files)
                seconds, sent = time.monotonic() - started, sum(len(content) for _, content in files.values())
                print(f"{label:36}{sent // 1024:10,}{peak_megabytes():10,}{seconds:9.1f}  {answer}", flush=True)
            for name in list(stored_names()):
                (Path(scratch) / "files" / name).unlink()


if __name__ == "__main__":
    main()
