"""The manual's links lead somewhere, and the README's commands run as they are written."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code(language):
    return "".join(text for kind, text in FENCED.findall(README.read_text()) if kind == language)


@pytest.mark.parametrize("page", [README, *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name)
def test_links_resolve(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", prose(README)))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_the_readme_commands_run(cli):
    shutil.copytree(ROOT / "examples", cli.folder / "examples")
    lines = [
        shlex.split(line, comments=True) for line in code("sh").replace("\\\n", "").split("\n")
    ]
    commands = [words[2:] for words in lines if words[:2] == ["./dev", "run"] and words[2:]]
    assert commands
    for words in commands:
        assert cli.output("", *words)


def test_the_readme_python_runs(tmp_path):
    subprocess.run([sys.executable, "-c", code("python")], cwd=tmp_path, check=True)
    assert (tmp_path / "frontier.svg").exists()
