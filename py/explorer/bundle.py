"""Builds the explorer's front end into the Python package. It needs Deno, from `pip install deno`."""

import os
import subprocess
from pathlib import Path

from deno import find_deno_bin

SOURCE = Path(__file__).resolve().parent
TARGET = SOURCE.parent / "python/linkweave/explorer/static"


def bundle() -> None:
    # A network that has its own certificate authority works as it does for pip and cargo.
    environment = {"DENO_TLS_CA_STORE": "mozilla,system", "DENO_NO_UPDATE_CHECK": "1", **os.environ}
    command = [find_deno_bin(), "run", "--quiet", "--frozen", "--allow-all", "build.ts", str(TARGET)]
    subprocess.run(command, cwd=SOURCE, env=environment, check=True)


if __name__ == "__main__":
    bundle()
