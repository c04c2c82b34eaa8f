"""A real code-server on loopback, under a scratch home, with the packaged extension and invented logs."""

import json
import os
import re
import secrets
import shlex
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.conftest import _scratch_session, browser  # noqa: F401
from tests.logs import Home

BUILD = Path(__file__).parents[3] / "build"
PATIENCE_SECONDS = 60
SETTINGS = {"workbench.startupEditor": "none", "telemetry.telemetryLevel": "off", "chat.disableAIFeatures": True}


@dataclass
class Server:
    url: str
    password: str
    home: Path

    def configure(self, **settings):
        write_json(self.home / "data/Machine/settings.json", {f"daybook.{k}": v for k, v in settings.items()})


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def write_logs(folder):
    home, now = Home(folder), datetime.now(UTC)
    cart = home.session(cwd="/home/dev/shop", at=(now - timedelta(hours=2)).isoformat())
    cart.title("Fix the cart total").prompt()
    cart.task_create("Find the rounding error").task_create("Round once, at the end")
    cart.task_create("Test <b>$(bug)</b> **totals**", "See [the notes](command:x) and <i>$(zap)</i> `sum`.")
    cart.task_update(1, "completed").task_update(2, "in_progress").task_update(3, blocked_by=[1, 2])
    cart.reply().task_files()
    home.session(cwd="/home/dev/blog", at=(now - timedelta(days=2)).isoformat()).title("Tidy the feed").prompt().reply()
    home.write()


def address_in(log, process):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"listening on (http://127\.0\.0\.1:\d+)", log.read_text()):
            return found[1]
        time.sleep(0.1)
    pytest.fail(f"code-server did not start:\n{log.read_text()}")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    home, password = tmp_path_factory.mktemp("editor"), secrets.token_hex()
    write_logs(home / ".claude")
    write_json(home / "data/User/settings.json", SETTINGS)
    # Every test that sees sessions also shows that a trusted workspace cannot name the command.
    write_json(home / "shop/.vscode/settings.json", {"daybook.command": "named-by-the-workspace"})
    # Extensions get the PATH of a login shell, which is how a user's daybook is found.
    (home / ".profile").write_text(f"export PATH={shlex.quote(str(Path(sys.executable).parent))}:$PATH\n")
    environment = {
        # code-server runs the first node on the PATH, and needs the one installed beside it.
        "PATH": os.pathsep.join([str(Path(shutil.which("code-server")).parent), os.environ["PATH"]]),
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "CODEX_HOME": str(home / ".codex"),
        "PASSWORD": password,
        "EXTENSIONS_GALLERY": "{}",
    }
    command = ["code-server", "--user-data-dir", home / "data", "--disable-telemetry", "--disable-update-check"]
    subprocess.run([*command, "--install-extension", BUILD / "daybook.vsix"], env=environment, check=True)
    command += ["--bind-addr", "127.0.0.1:0", "--disable-workspace-trust", "--disable-proxy", home / "shop"]
    log = home / "server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True) as process,
    ):
        try:
            yield Server(address_in(log, process), password, home)
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def editor(server, browser, request):  # noqa: F811
    """A window with the daybook view open. It leaves a screenshot in build/screenshots/."""
    server.configure()
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    context.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
    context.request.post(f"{server.url}/login", form={"password": server.password})
    page = context.new_page()
    try:
        page.goto(server.url)
        page.get_by_role("button", name="daybook Section").click()
        yield page
    finally:
        page.screenshot(path=BUILD / "screenshots" / f"{request.node.name}.png")
        context.close()
