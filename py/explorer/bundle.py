"""Builds the explorer's front end into the Python package. It needs Deno, from `pip install deno`."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
TARGET = SOURCE.parent / "python/linkweave/explorer/static"


def deno() -> str:
    """Beside this Python, or on PATH, where pip puts it for an isolated build and `find_deno_bin` does not look."""
    program = shutil.which("deno", path=sysconfig.get_path("scripts")) or shutil.which("deno")
    if program is None:
        sys.exit("building the explorer needs Deno: pip install deno")
    return program


def bundle() -> None:
    # A network that has its own certificate authority works as it does for pip and cargo.
    environment = {"DENO_TLS_CA_STORE": "mozilla,system", "DENO_NO_UPDATE_CHECK": "1", **os.environ}
    command = [deno(), "run", "--quiet", "--frozen", "--allow-all", "build.ts", str(TARGET)]
    subprocess.run(command, cwd=SOURCE, env=environment, check=True)


if __name__ == "__main__":
    bundle()
