"""What `./run` and `run.cmd` do: install what .venv lacks, and then run regweb or its tests.

This file keeps to the syntax of Python 3.6, so that an old Python gets as far as saying that it is too old.
"""

import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST = (3, 11)
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
MAY_NEED_TORCH = ("test", "train", "predict", "rewrite", "reproduce")
IN_BACKGROUND = "--install-torch"
HEAD_START_SECONDS = 20  # the server has the machine to itself until its first page is up


def main(arguments):
    if arguments == [IN_BACKGROUND]:
        return install_torch_in_background()
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("--help", "--version")):
        arguments = ["serve", *arguments]
    command = arguments[0]
    # pip is told not to compile the many modules that are never imported, so the others are compiled at first use.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONUTF8", "1")
    with locked("regweb"):
        make_environment()
        install("postgres")
        if command == "test":
            install("dev")
    if command in ("serve", "worker") and read_stamp("torch") != "installed":
        subprocess.Popen([str(PYTHON), __file__, IN_BACKGROUND], stdin=subprocess.DEVNULL)
    elif command in MAY_NEED_TORCH and not read_stamp("torch"):
        say("Installing torch, for ProfileREG and NeuralREG.")
        install_torch()
    if command == "test":
        os.chdir(ROOT)
        return become("pytest", *arguments[1:])
    return become("regweb", *arguments)


def make_environment():
    if is_sound():
        return
    python = new_enough_python()
    if PYTHON.parent.exists():
        say(f"{VENV} is broken or was moved, so it is made anew. Your projects are kept elsewhere.")
    for path in VENV.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.suffix != ".lock":
            path.unlink()
    if not succeeds(python, "-m", "venv", VENV):
        sys.exit(f"`{python} -m venv {VENV}` failed. On Debian and Ubuntu, install the package python3-venv.")


def is_sound():
    """Whether the environment's Python runs, and everything that was installed is still there."""
    return is_new_enough(PYTHON) and packages() >= {"pip", *(read_stamp("packages") or [])} and not was_moved()


def was_moved():
    return read_stamp("folder") not in (None, str(ROOT))


def new_enough_python():
    named = [] if os.environ.get("PYTHON") else [f"python3.{minor}" for minor in range(OLDEST[1], 20)]
    for python in [sys.executable, *filter(None, map(shutil.which, named))]:
        if is_new_enough(python):
            return python
    version = sys.version.split()[0]
    sys.exit(
        f"regweb needs Python 3.11 or later, and {sys.executable} is Python {version}. "
        "Get a newer one from python.org, or name one: PYTHON=/path/to/python3 ./run"
    )


def is_new_enough(python):
    return succeeds(python, "-S", "-c", f"import sys; sys.exit(sys.version_info < {OLDEST})")


def install(extra):
    """Install regweb with an extra, unless that has been done since the requirements last changed."""
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")))
    if read_stamp(extra) == wanted.hexdigest():
        return
    before = packages()
    say(f"Installing into {VENV}. The first time, this can take a minute.")
    regweb = ["-c", "requirements.txt", "-e", f".[{extra}]"]
    # uv is several times as quick as pip, but only pip knows the mirror or proxy that a network may require.
    if not install_with_uv(regweb) and subprocess.call(pip(*regweb), cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; the cause is above. Check your connection, and run this again.")
    write_stamp("folder", str(ROOT))
    write_stamp("packages", sorted((packages() - before) | (packages() & set(read_stamp("packages") or []))))
    write_stamp(extra, wanted.hexdigest())


def install_with_uv(arguments):
    uv = (PYTHON, "-m", "uv", "pip", "install", "--python", PYTHON)
    return succeeds(*pip("-c", "requirements.txt", "uv")) and succeeds(*uv, *arguments)


def install_torch_in_background():
    if hasattr(os, "nice"):
        os.nice(19)
    time.sleep(HEAD_START_SECONDS)
    if not read_stamp("torch"):
        say("Installing torch in the background. Only ProfileREG and NeuralREG wait for it.")
    install_torch()


def install_torch():
    """A failure stops nothing else. It is reported once, and the next server quietly tries again."""
    with locked("torch"):
        before = read_stamp("torch")
        if before == "installed":
            return
        if any(succeeds(*pip(*source)) and torch_imports(source) for source in torch_sources()):
            write_stamp("torch", "installed")
            say("torch is installed, so ProfileREG and NeuralREG can be used.")
        elif not before:
            write_stamp("torch", "unavailable")
            say(
                "torch could not be installed, so ProfileREG and NeuralREG are off. Everything else works. "
                "It needs a connection, and a Mac needs Apple silicon and macOS 14."
            )


def torch_sources():
    """The arguments for pip to try. On Linux the usual build brings gigabytes of CUDA, which only a GPU can use."""
    pinned = re.search(r"(?m)^torch==[\w.]+", (ROOT / "requirements.txt").read_text()).group()
    if sys.platform != "linux" or shutil.which("nvidia-smi"):
        return [[pinned]]
    return [[f"{pinned}+cpu"], [pinned, "--index-url", CPU_INDEX]]


def torch_imports(source):
    """An installation that was cut off can look whole to pip."""
    check = (PYTHON, "-c", "import torch")
    return succeeds(*check) or (succeeds(*pip("--force-reinstall", "--no-deps", *source)) and succeeds(*check))


def pip(*arguments):
    return [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", *arguments]


def packages():
    folders = [*VENV.glob("lib/python*/site-packages"), *VENV.glob("Lib/site-packages")]
    return {path.parent.name for folder in folders for path in folder.glob("*/__init__.py")}


def succeeds(*command):
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    try:
        return not subprocess.call(list(map(str, command)), cwd=ROOT, **quietly)
    except OSError:
        return False


def become(module, *arguments):
    program = str(PYTHON.with_name(module))
    if os.name == "nt":  # which cannot replace a process
        return subprocess.call([program, *arguments])
    return os.execv(program, [program, *arguments])


@contextmanager
def locked(name):
    """Keep two runs from installing at once. SQLite's is the one file lock that Python has on every system."""
    VENV.mkdir(exist_ok=True)
    with closing(sqlite3.connect(str(VENV / f"{name}.lock"), timeout=3600)) as lock:
        lock.execute("PRAGMA journal_mode=OFF")  # or emptying .venv would meet an open file, which Windows won't delete
        lock.execute("BEGIN EXCLUSIVE")
        yield


def read_stamp(name):
    try:
        return json.loads((VENV / f"{name}.stamp").read_text())
    except (OSError, ValueError):
        return None


def write_stamp(name, value):
    (VENV / f"{name}.stamp").write_text(json.dumps(value))


def say(message):
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
