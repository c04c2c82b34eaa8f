import pytest

from daybook.privacy.redact import Redactor


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("/Users/mira/shop/a.py", "~/shop/a.py"),
        ("cd /home/mira.k && ls", "cd ~ && ls"),
        ("It is in /home/mira.", "It is in ~."),
        ("/home/józef/shop", "~/shop"),
        ("/root/.ssh and /root", "~/.ssh and ~"),
        ("/var/home/mira/a /System/Volumes/Data/Users/mira/a", "~/a ~/a"),
        ("PATH=/home/mira/bin:/home/noor/bin", "PATH=~/bin:~/bin"),
        ("cc -I/home/mira/include", "cc -I~/include"),
        ("-/home/mira/a\n+/home/mira/b", "-~/a\n+~/b"),
        ("diff --git a/Users/mira/x b/Users/mira/x", "diff --git a~/x b~/x"),
        (r"one\n/Users/mira/a", r"one\n~/a"),
        (r"\/home\/mira\/a", r"~\/a"),
        ("Read(//Users/mira/**)", "Read(/~/**)"),
        ("cp /home/mira src/a", "cp ~ src/a"),
        ("/Users/Mira Kovac/shop", "~/shop"),
        ("/home/mira/home/page", "~/home/page"),
        (r"C:\Users\mira\shop", r"~\shop"),
        (r"c:\users\MIRAKO~1\shop", r"~\shop"),
        (r'"C:\\Users\\mira\\shop"', r'"~\\shop"'),
        ("D:/Users/mira/shop", "~/shop"),
        (r"C:\Users\Mira Kovac\shop", r"~\shop"),
        (r"C:\Users\mira is the folder", "~ is the folder"),
        ("/mnt/c/Users/mira kovac/shop /c/Users/mira/shop", "~/shop ~/shop"),
        (r"\\wsl$\Ubuntu\home\mira\shop", r"~\shop"),
        ("file:///Users/mira/a.html", "file://~/a.html"),
        ("file:///C:/Users/Mira%20Kovac/a.html", "file:///~/a.html"),
        ("http://localhost:5173/@fs/Users/mira/a.js", "http://localhost:5173/@fs~/a.js"),
        ("?path=%2FUsers%2Fmira%2Fshop", "?path=~%2Fshop"),
        ("projects/-Users-mira-work-shop/a.jsonl", "projects/~-work-shop/a.jsonl"),
        ("-home-mira-shop", "~-shop"),
        ("C--Users-mira-shop -mnt-c-Users-mira-shop", "~-shop ~-shop"),
        ("see @/Users/mira/a.py and @/home/mira/b.py", "see @~/a.py and @~/b.py"),
        ("[cwd]/home/mira/a (cwd)/Users/mira/a @/root/a", "[cwd]~/a (cwd)~/a @~/a"),
        ("Reading.../home/mira/a Done./Users/mira/a", "Reading...~/a Done.~/a"),
        ("webpack:///home/mira/a webpack://Users/mira/a", "webpack://~/a webpack:/~/a"),
        ("/host_mnt/Users/mira/a /host_mnt/c/Users/mira/a /run/desktop/mnt/host/c/Users/mira/a", "~/a ~/a ~/a"),
        ("/Volumes/Macintosh HD/Users/mira/a /mnt/backup/home/mira/a /host/home/mira/a", "~/a ~/a ~/a"),
        ("请看/Users/mira/a和/home/mira和/home/noor里的文件", "请看~/a和~和~里的文件"),
        ("設定は/home/太郎/aと-Users-mira-shopに", "設定は~/aと~-shopに"),
        ("/home/jo\u0301zef/shop", "~/shop"),
        ("projects/-root-shop", "projects/~-shop"),
    ],
)
def test_home_becomes_a_tilde_and_is_not_counted(text, folded):
    assert Redactor().redact(text) == (folded, 0)
    assert Redactor().redact(folded) == (folded, 0)


@pytest.mark.parametrize(
    "text",
    [
        "https://example.com/home/page https://example.com:8080/Users/42",
        "src/pages/home/index.ts ./home/index.ts ../home/index.ts @/home/index.ts",
        "app/[locale]/home/hero/a.ts app/(shop)/home/hero ${base}/home/hero",
        "import Hero from '@/home/parts/Hero'",
        "app/Users/Controller.php",
        "GET /users/42",
        "/Users/Shared/a /home/ /rooted /root.txt <root></root>",
        "--home-dir my-home-page btn-root-item",
        r"C:\Users\Public\a",
    ],
)
def test_other_paths_stay(text):
    assert Redactor().redact(text) == (text, 0)


@pytest.mark.parametrize(
    ("home", "text", "folded"),
    [
        ("/var/lib/jenkins/", "/var/lib/jenkins/job -var-lib-jenkins-job", "~/job ~-job"),
        ("/var/lib/jenkins", "/var/lib/jenkins2 /old/var/lib/jenkins", "/var/lib/jenkins2 /old/var/lib/jenkins"),
        ("/home/mira.kovac", "-home-mira-kovac-shop", "~-shop"),
        ("/srv/józef k", "/srv/józef k/shop", "~/shop"),
        (r"D:\people\mira", r"D:\people\mira\a D:\\people\\mira\\a D:/people/mira/a", r"~\a ~\\a ~/a"),
        ("", "/a/b - c", "/a/b - c"),
        ("/", "/a/b - c", "/a/b - c"),
    ],
)
def test_extra_homes(home, text, folded):
    assert Redactor(homes=[home]).redact(text) == (folded, 0)
