"""Every test runs with a scratch home, so none can reach a real Claude folder, ledger or config."""

import os
import shutil

import pytest

from tests.logs import Home
from tests.logs.codex import CodexHome
from tests.logs.copilot import CopilotHome
from tests.support import CORPUS, Daybook, Tab, set_home

_BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser"  # the quickest first
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]
# These take the place of the features that Playwright turns off.
_FEATURES_OFF = [
    *("MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying"),  # they would use the network
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess", "RenderDocument"),  # slow
]


def _isolate(patch, folder):
    set_home(patch, folder / "home")
    for name in ("CLAUDE_CONFIG_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        patch.setenv(name, str(folder / name.lower()))
    patch.setenv("COPILOT_HOME", str(folder / "copilot_home"))
    patch.setenv("CODEX_HOME", str(folder / "codex_home"))
    for name in ("WIN_PD_OVERRIDE_LOCAL_APPDATA", "WIN_PD_OVERRIDE_APPDATA"):
        patch.setenv(name, str(folder / "appdata"))
    (folder / "home").mkdir(parents=True)
    patch.setenv("TZ", "UTC")


@pytest.fixture(scope="session", autouse=True)
def _scratch_session(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        _isolate(patch, tmp_path_factory.mktemp("session"))
        yield


@pytest.fixture(autouse=True)
def _scratch_user(tmp_path_factory, monkeypatch):
    """Always at the same path and with the session's cache, or every test would compile rules and templates again."""
    cache, folder = os.environ["XDG_CACHE_HOME"], tmp_path_factory.getbasetemp() / "user"
    _isolate(monkeypatch, folder)
    monkeypatch.setenv("XDG_CACHE_HOME", cache)
    yield
    shutil.rmtree(folder)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "claude")


@pytest.fixture
def codex(tmp_path):
    return CodexHome(tmp_path / "codex")


@pytest.fixture
def copilot(tmp_path):
    return CopilotHome(tmp_path / "copilot")


@pytest.fixture
def daybook(tmp_path):
    return Daybook(tmp_path)


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("the corpus of real logs is absent; DAYBOOK_CORPUS names it")
    return CORPUS


@pytest.fixture(scope="session")
def corpus_site(corpus, tmp_path_factory):
    """With transcripts. Shared between tests, so only to be read."""
    return Daybook(tmp_path_factory.mktemp("corpus")).build(corpus, "--transcripts")


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("DAYBOOK_CHROMIUM") or next(filter(None, map(shutil.which, _BROWSERS)), None)
    if not program:
        stop = pytest.fail if os.environ.get("DAYBOOK_REQUIRE_BROWSER") else pytest.skip
        stop("browser tests need Chromium on the PATH, or named by DAYBOOK_CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = [*_OFFLINE, *_NO_GPU, f"--disable-features={','.join(_FEATURES_OFF)}"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser):
    """Opens a file in a new tab. Keywords go to Playwright's `new_context`."""
    contexts = []

    def open_tab(path, **options):
        contexts.append(browser.new_context(**options))
        return Tab(contexts[-1].new_page(), path)

    yield open_tab
    for context in contexts:
        context.close()
