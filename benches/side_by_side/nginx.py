"""nginx on loopback, serving the documentation of Debian's python3.11-doc. The tests use it too."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")

CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    types {{ text/html html; }}
    default_type application/octet-stream;
    access_log off;
    log_not_found off;
    sendfile on;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; root {root}; }}
}}
"""


@contextmanager
def serving_python_docs() -> Iterator[str]:
    """Gives the URL of index.html."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(CONFIGURATION.format(port=port, root=PYTHON_DOCS), encoding="utf-8")
        with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
            try:
                while server.poll() is None and not Path(folder, "nginx.pid").exists():
                    time.sleep(0.01)
                assert server.poll() is None, "nginx did not start"
                yield f"http://127.0.0.1:{port}/index.html"
            finally:
                server.terminate()
