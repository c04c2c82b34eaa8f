"""The packaged extension, as a person sees it. Run by `make test-vsix`."""

import re

from playwright.sync_api import expect


def view(editor):
    return editor.locator(".pane", has=editor.get_by_role("button", name="daybook Section"))


def row(editor, text):
    return view(editor).get_by_role("treeitem").filter(has_text=text)


def level(editor, depth):
    return view(editor).locator(f'[role=treeitem][aria-level="{depth}"]')


def refresh(editor):
    view(editor).hover()
    view(editor).locator(".pane-header").get_by_role("button", name="Refresh").click()


def test_a_session_shows_its_tasks(editor):
    expect(level(editor, 1).locator(".label-name")).to_have_text(["shop", "blog"])
    expect(level(editor, 2).locator(".label-name")).to_have_text(["Fix the cart total", "Tidy the feed"])
    row(editor, "Tidy the feed").click()
    expect(level(editor, 3)).to_have_text(["No tasks"])
    row(editor, "Fix the cart total").click()
    expect(level(editor, 3).first.locator(".label-name")).to_have_text("Tasks")

    tasks = level(editor, 4)
    subjects = ["Find the rounding error", "Round once, at the end", "Test <b>$(bug)</b> **totals**"]
    expect(tasks.locator(".label-name")).to_have_text(subjects)
    expect(tasks.locator(".label-description")).to_have_text(["completed", "in_progress", "pending"])
    icons = ["codicon-check", "codicon-sync codicon-modifier-spin", "codicon-circle-outline"]
    expect(tasks.locator(".custom-view-tree-node-item-icon")).to_contain_class(icons)
    assert [task.get_attribute("aria-expanded") for task in tasks.all()] == [None, None, None]

    tasks.last.locator(".label-name").hover()
    hover = editor.locator(".monaco-hover .hover-contents")
    expect(hover).to_contain_text("Blocked by")
    assert hover.inner_text().splitlines() == [
        "#3 Test <b>$(bug)</b> **totals**",
        "See [the notes](command:x) and <i>$(zap)</i> `sum`.",
        "Blocked by #1, #2",
    ]
    expect(hover.locator("a, b, i, strong, code, .codicon")).to_have_count(0)


def test_a_page_opens_without_a_site(editor):
    row(editor, "Fix the cart total").hover()
    row(editor, "Fix the cart total").get_by_role("button", name="Open Session Page").click()
    page = editor.frame_locator("iframe.webview").frame_locator("#active-frame")
    expect(page.get_by_role("heading", level=1)).to_have_text("Fix the cart total")
    expect(page.locator("body")).to_contain_text("Round once, at the end")


def test_a_failure_is_explained_until_a_refresh_succeeds(editor, server):
    expect(row(editor, "Fix the cart total")).to_be_visible()
    config = server.home / ".config/daybook/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("not TOML")
    try:
        refresh(editor)
        expect(level(editor, 1)).to_have_text([re.compile("config")])
        expect(view(editor)).to_contain_text('Run "daybook list" in a terminal')
    finally:
        config.unlink()
    refresh(editor)
    expect(row(editor, "Fix the cart total")).to_be_visible()
    expect(view(editor).get_by_text("daybook failed")).to_be_hidden()


def test_a_missing_command_is_explained(editor, server):
    expect(row(editor, "Fix the cart total")).to_be_visible()
    server.configure(command=str(server.home / "absent"))
    expect(view(editor)).to_contain_text("daybook was not found")
    view(editor).get_by_role("button", name="Open Setting").click()
    expect(editor.locator(".settings-editor")).to_contain_text("The daybook program")
