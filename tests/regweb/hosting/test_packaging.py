import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support.processes import REPOSITORY, Installation

PLACES = {name: name for name in ("regweb", "annotate", "experiments", "reg_core")}
PLACES |= {name: f"regweb/{name}" for name in ("templates", "static", "docs")}


def test_docker_is_given_all_that_the_wheel_needs():
    assert {f"!{folder}" for folder in PLACES} <= set((REPOSITORY / ".dockerignore").read_text().split())


def test_the_wheel_holds_every_file_and_finds_its_own_templates(tmp_path):
    (wheel,) = WheelBuilder(str(REPOSITORY)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {
        f"{place}/{path.relative_to(REPOSITORY / folder).as_posix()}"
        for folder, place in PLACES.items()
        for path in (REPOSITORY / folder).rglob("*")
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in path.parts[-2:])
    }

    script = "from regweb import settings; print(settings.ASSETS)"
    environment = Installation(tmp_path / "home").environment
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "installed", env=environment)
    assert found.decode().strip() == str(tmp_path / "installed" / "regweb")
