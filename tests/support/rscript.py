"""Running an exported `analysis.R` with the real lme4."""

import os
import shutil
import subprocess

import pytest

_PRINT = 'source("analysis.R"); cat("\\n", fixef(model)[-1])'


def fixed_effects(folder):
    """The last model's estimates, less its intercept. The locale is the least forgiving one."""
    if not shutil.which("Rscript"):
        pytest.skip("Rscript is not on PATH; Debian's r-cran-lme4 brings it")
    environment = os.environ | {"LC_ALL": "C"}
    run = subprocess.run(["Rscript", "-e", _PRINT], cwd=folder, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return [float(number) for number in run.stdout.splitlines()[-1].split()]
