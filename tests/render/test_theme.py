import pytest

from daybook.render.theme_files import theme_folders
from tests.support import DAY, WEEK


@pytest.fixture
def themed(daybook, home):
    home.session("s1").title("<b>*Cart*</b>").prompt().reply()

    def write(files):
        for name, text in files.items():
            path = daybook.folder / "theme" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        return "--theme", daybook.folder / "theme"

    return write


def test_a_theme_overrides_single_files_and_its_text_is_still_escaped(daybook, home, themed):
    title = "{{ day.sessions[0].title }}"

    site = daybook.build(home, *themed({"day.html": title, "day.md": title, "style.css": "p { color: teal }"}))

    assert site.text(f"days/{DAY}.html").endswith("&lt;b&gt;*Cart*&lt;/b&gt;")
    assert site.text(f"days/{DAY}.md").endswith(r"\<b>\*Cart\*\</b>")
    assert site.text("assets/style.css").endswith("p { color: teal }")
    assert "<main" in site.text("index.html")


def test_a_copy_of_the_default_theme_draws_the_same_pages_although_it_is_compiled_otherwise(daybook):
    own = daybook.build(WEEK, "--all", "--transcripts").pages()
    assert daybook.build(WEEK, "--all", "--transcripts", "--clean", "--theme", *theme_folders(None)).pages() == own


def test_a_changed_part_redraws_the_site(daybook, home, themed):
    for word in ("first", "second"):
        flags = themed({"parts/turn.md": "{% macro turn(turn, prose) %}" + word + "{% endmacro %}"})
        site = daybook.build(home, "--transcripts", "--format", "md", *flags)
        assert word in site.text(f"sessions/s1/{DAY}.md")


def test_an_export_embeds_the_themes_style_sheet_which_cannot_close_its_element(daybook, home, themed):
    target = daybook.folder / "one.html"

    daybook.run("export", home, "--all", "-o", target, *themed({"style.css": "/* </style> */ p { color: teal }"}))

    assert "teal" in target.read_text("utf-8").partition("</style>")[0]


@pytest.mark.parametrize(
    ("template", "named"),
    [
        ("\n{% if %}", "day.md, line 2"),
        ("{{ nonesuch }}", "nonesuch"),
        ("{{ day|nonesuch }}", "nonesuch"),
        ("{% include 'absent.md' %}", "absent.md"),
        ("{{ 1 / 0 }}", "division"),
        ("{{ day|code }}", "split"),
    ],
)
def test_a_broken_template_gets_a_one_line_message(daybook, home, themed, template, named):
    message = daybook.build(home, "--format", "md", *themed({"day.md": template}), code=1).result.stderr

    assert "theme: " in message
    assert named in message
    assert message.count("\n") == 1


def test_a_missing_theme_folder_is_wrong_usage(daybook, home):
    assert "absent" in daybook.build(home, "--theme", daybook.folder / "absent", code=2).result.stderr


def test_a_template_cannot_print_the_words_that_are_to_be_hidden(daybook, home, themed):
    config = daybook.folder / "config.toml"
    config.write_text('[redact]\nwords = ["heron"]', "utf-8")

    site = daybook.build(home, "--format", "md", "--config", config, *themed({"day.md": "{{ privacy }}"}))

    assert "redact=True" in site.text(f"days/{DAY}.md")
    assert not site.containing("heron")
