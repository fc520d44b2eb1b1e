"""Builds the explorer's front end into the Python package. It needs Deno, from `pip install deno`."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
TARGET = SOURCE.parent / "python/linkweave/explorer/static"


def find_deno() -> str:
    """Finds Deno beside this Python, or on PATH.

    In an isolated build, pip puts Deno on PATH, where `deno.find_deno_bin` does not look.
    """
    program = shutil.which("deno", path=sysconfig.get_path("scripts")) or shutil.which("deno")
    if program is None:
        sys.exit("building the explorer needs Deno: pip install deno")
    return program


def bundle() -> None:
    # Deno should trust the system's certificate authorities, as pip and cargo do.
    environment = {"DENO_TLS_CA_STORE": "mozilla,system", "DENO_NO_UPDATE_CHECK": "1", **os.environ}
    command = [find_deno(), "run", "--quiet", "--frozen", "--allow-all", "build.ts", str(TARGET)]
    subprocess.run(command, cwd=SOURCE, env=environment, check=True)


if __name__ == "__main__":
    bundle()
