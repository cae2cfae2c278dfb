"""What `./run` decides. It gets a real environment, but pip and uv are stand-ins that fetch nothing."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.util import module_from_spec, spec_from_file_location

import pytest

from tests.support.processes import REPOSITORY


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A copy of run.py, whose `steps` lists what it installed and started. torch cannot be had."""
    for name in ("run.py", "requirements.txt", "pyproject.toml"):
        shutil.copy(REPOSITORY / name, tmp_path)
    spec = spec_from_file_location("run", tmp_path / "run.py")
    run = module_from_spec(spec)
    spec.loader.exec_module(run)
    run.steps, run.uv_reaches_index = [], True

    def add_package(name):
        (folder,) = run.VENV.glob("lib/python*/site-packages")
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "__init__.py").touch()

    class Programs:
        DEVNULL = subprocess.DEVNULL

        def call(self, command, **options):
            if "venv" in command:
                subprocess.check_call([*command, "--without-pip"])
                return add_package("pip")
            if "pip" not in command:
                return subprocess.call(command, **options)
            if command[-1] == "uv":
                return add_package("uv")
            if "uv" in command and not run.uv_reaches_index:
                return 1
            if "-e" in command:
                run.steps.append("install regweb" if "uv" in command else "install regweb with pip")
                return add_package("django")
            run.steps.append("install torch")
            return 1

        def Popen(self, command, **options):
            run.steps.append("torch in the background")

    run.subprocess = Programs()
    run.become = lambda *command: run.steps.append(" ".join(command))
    monkeypatch.setattr(os, "environ", os.environ.copy())
    return run


def test_the_server_starts_without_waiting_for_torch_and_installs_only_once(run):
    run.main([])
    run.main(["--share"])
    background = "torch in the background"
    assert run.steps == ["install regweb", background, "regweb serve", background, "regweb serve --share"]


def test_the_lock_holds_without_any_other_open_file(run):
    with run.locked("regweb"), closing(sqlite3.connect(run.VENV / "regweb.lock", timeout=0)) as other:
        assert [path.name for path in run.VENV.iterdir()] == ["regweb.lock"]
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("BEGIN EXCLUSIVE")


def test_pip_takes_over_where_uv_cannot_reach_the_index(run):
    run.uv_reaches_index = False
    run.main(["--version"])
    assert run.steps == ["install regweb with pip", "regweb --version"]


def test_where_torch_cannot_be_had_it_says_so_once_and_goes_on(run, capsys):
    run.main(["train", "ranker"])
    run.main(["train", "onlyname"])
    run.install_torch()  # as each later server does
    assert capsys.readouterr().err.count("torch could not be installed") == 1
    assert [step for step in run.steps if step.startswith("regweb")] == ["regweb train ranker", "regweb train onlyname"]


@pytest.mark.parametrize("lost", ["bin/python", "lib/*/site-packages/django/__init__.py"])
def test_a_broken_environment_is_made_anew(run, capsys, lost):
    run.main(["--version"])
    next(run.VENV.glob(lost)).unlink()
    run.main(["--version"])
    assert run.steps == ["install regweb", "regweb --version"] * 2
    assert "is broken or was moved" in capsys.readouterr().err and run.is_sound()


def test_a_python_that_is_too_old_is_named(run):
    run.OLDEST = (3, 99)
    with pytest.raises(SystemExit) as ending:
        run.main([])
    assert f"{sys.executable} is Python {sys.version.split()[0]}" in str(ending.value)
    assert run.steps == []
