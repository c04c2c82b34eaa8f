"""Search and inline agents from `file://` in Firefox. Playwright drives only its own build, so these use Marionette."""

import importlib.util
import os
import random
import re
import shutil
import socket

import pytest

from tests.searching import CASES, IN_VIEW, fill, talk
from tests.support import DAY

# Firefox looks up Mozilla's hosts as it starts, even with the settings that Marionette gives it.
# It must not use the system's proxy either, which would look them up for it.
OFFLINE = {"network.dns.disabled": True, "network.proxy.type": 0}


class Firefox:
    def __init__(self, driver, wait):
        self.driver, self.wait = driver, wait

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def until(self, expression):
        self.wait(self.driver, timeout=15).until(lambda _: self.value(expression), message=expression)

    def search(self, typed):
        """The sessions found."""
        box = self.find(".search input")
        box.clear()
        box.send_keys(typed)
        self.until("document.querySelector('.results [role=status]').textContent.includes('result')")
        links = self.value("[...document.querySelectorAll('.results li > a:first-child')].map(link => link.href)")
        return [re.search(r"/sessions/([^/.]+)", link)[1] for link in links]


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = os.environ.get("DAYBOOK_FIREFOX") or shutil.which("firefox") or shutil.which("firefox-esr")
    stop = pytest.fail if os.environ.get("DAYBOOK_REQUIRE_BROWSER") else pytest.skip
    if not program:
        stop("these need Firefox on the PATH, or named by DAYBOOK_FIREFOX")
    if not importlib.util.find_spec("marionette_driver"):
        stop("these need the `firefox` extra")
    from marionette_driver import Wait
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = tmp_path_factory.mktemp("firefox")
    with pytest.MonkeyPatch.context() as patch:
        # With this, Firefox stops rather than connect to any address outside the machine.
        patch.setenv("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1")
        driver = Marionette(
            app="fxdesktop",
            bin=program,
            port=port,
            headless=True,
            prefs=OFFLINE,
            workspace=str(folder),
            gecko_log=str(folder / "gecko.log"),
        )
    try:
        driver.start_session()
        driver.timeout.implicit = 15
        yield Firefox(driver, Wait)
        driver.quit()
    finally:
        driver.cleanup()


def test_cases(firefox, daybook, home):
    firefox.driver.navigate((daybook.build(fill(home), "--transcripts").root / "index.html").as_uri())
    assert [(typed, firefox.search(typed)) for typed, _ in CASES] == CASES


def test_a_phrase_is_highlighted_after_one_click_and_back_keeps_it(firefox, daybook, home):
    phrases = random.Random(13).sample(talk(home), 6)
    firefox.driver.navigate((daybook.build(home, "--transcripts").root / "index.html").as_uri())
    for phrase in phrases:
        firefox.search(phrase)
        firefox.find(".results a").click()
        firefox.until(IN_VIEW)
        marked = firefox.value("[...document.querySelectorAll('main mark')].map(mark => mark.textContent).join('')")
        assert re.findall(r"\w+", marked) == phrase.split()
        firefox.driver.go_back()
        firefox.until("document.querySelector('.results a')?.checkVisibility()")
        assert firefox.find(".search input").get_property("value") == phrase


def test_a_child_and_a_grandchild_open_inline(firefox, daybook, home):
    child = home.session("family").prompt().spawn("The child")
    child.spawn("The grandchild").reply("Grandchild speaking").finish("Done")
    child.finish("Done").reply()
    firefox.driver.navigate((daybook.build(home, "--transcripts").root / f"sessions/family/{DAY}.html").as_uri())
    for within in ("", ".agent "):
        firefox.find(f"{within}.fold > summary").click()
        firefox.find(f"{within}.step > summary").click()
    assert firefox.find(".agent .agent .prose").text == "Grandchild speaking"
