import os
import shutil
import signal
import ssl
import subprocess
import sys
from pathlib import Path

import linkweave as lw
import pytest
import trustme
from playwright.sync_api import expect, sync_playwright
from web import Web

ROOT = Path(__file__).resolve().parents[2]
#: The fixture `web` also answers for these hosts, so its certificate must name them.
ARCHIVE_HOSTS = ["web.archive.org", "arquivo.pt", "index.commoncrawl.org", "data.commoncrawl.org"]


@pytest.fixture(scope="session", autouse=True)
def ctrl_c():
    """A shell starts background jobs with SIGINT ignored, and some tests interrupt themselves."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


class SharedPath(type(ROOT)):
    """A path in the outside test data. A path that is joined to it with `/` must exist, as `require` checks."""

    def __truediv__(self, name):
        path = super().__truediv__(name)
        require(path.exists(), path)
        return path


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data."""
    return SharedPath(ROOT.parent) / "shared/data"


def require(present, what):
    """Skips the test if something that it needs is missing. In CI, which should have everything, the test fails."""
    if not present:
        if "CI" in os.environ:
            pytest.fail(f"{what} is missing")
        pytest.skip(f"{what} is missing")
    return present


@pytest.fixture(scope="session", autouse=True)
def settings_folder(tmp_path_factory):
    """Keeps the tests out of the user's real settings folder, which holds the key that signs permissions."""
    os.environ["XDG_CONFIG_HOME"] = str(tmp_path_factory.mktemp("settings"))


@pytest.fixture(scope="session")
def chromium():
    return require(os.environ.get("LINKWEAVE_CHROMIUM") or shutil.which("chromium"), "Chromium")


@pytest.fixture
def page(chromium):
    """A browser tab, of the size of a small laptop's screen. Any script error in it fails the test."""
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        tab = browser.new_page(viewport={"width": 1366, "height": 768})
        expect.set_options(timeout=30_000)
        tab.errors = []
        tab.on("pageerror", lambda error: tab.errors.append(error))
        yield tab
        assert not tab.errors


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def corpus(folder):
    with lw.Corpus("test.linkweave", quiet=True) as opened:
        yield opened


@pytest.fixture
def command(folder):
    """Runs the real command in the working folder, after writing the given files there."""

    def run(*arguments, files=None, stdin="", status=0):
        for name, content in (files or {}).items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        result = subprocess.run(
            [sys.executable, "-m", "linkweave", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture
def web(monkeypatch, tmp_path):
    """A web of invented hosts. Its server is the proxy for every request, except those to 127.0.0.1."""
    authority = trustme.CA()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("a.example", "www.a.example", *ARCHIVE_HOSTS).configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with Web(tls) as server:
        for name, value in {"HTTP_PROXY": server.url, "HTTPS_PROXY": server.url, "NO_PROXY": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
        yield server
