"""The manual's links lead somewhere, its commands and Python run, and its C++ compiles.

Each page runs in a folder of its own, with the files that it shows. A YAML block is named by a
comment on its first line, and any other by the words just before it, as in "this `trace.csv`:".
"""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from result_samples import ALL_REDUCE, HEADER, VLLM

import llmsim
from llmsim.cli import main
from llmsim.cli.command import load_commands
from llmsim.cli.parser import parse

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHOWN_FILE = re.compile(
    r"(?:`([\w.-]+)`:\n\n```\w+\n|```yaml\n(?=# ([\w-]+\.yaml)\b))(.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
COMMAND = re.compile(r"^(?:\$ )?(?:llmsim|\./dev run) +([^#\s].*)$", re.MULTILINE)

# A command with one of these words is only parsed.
NOT_RUN = {
    "a GPU": r"--gpu|tables/gemm\.csv",
    "a person to stop it": r"explore",
    "a network": r"--scheduler|openai-community/gpt2",
    "the measurements": r"\$DATA/.*",
}

# A stand-in for a config.json, with only the keys that give its shape.
CONFIG = {
    "model_type": "qwen3",
    "hidden_size": 4096,
    "intermediate_size": 12288,
    "num_hidden_layers": 36,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "vocab_size": 151936,
}


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def blocks(page, *languages):
    return [text for kind, text in FENCED.findall(page.read_text()) if kind in languages]


def commands(page):
    script = "".join(blocks(page, "sh", "console")).replace("\\\n", "")
    return [shlex.split(line, comments=True) for line in COMMAND.findall(script)]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def reader(page, tmp_path, monkeypatch, synthetic_rows):
    """Works in a folder with the page's files, and stand-ins for those that are a reader's own."""
    text = page.read_text()
    own = {
        "results.json": lambda: json.dumps(VLLM),
        "all_reduce.log": lambda: HEADER + ALL_REDUCE,
        "measured.csv": lambda: synthetic_rows().to_csv(index=False),
        "cases.csv": (ROOT / "examples/what_if.csv").read_text,
        "Qwen3-8B/config.json": lambda: json.dumps(CONFIG),
        "configs/new-model.json": lambda: json.dumps(CONFIG),
    }
    files = {name: make() for name, make in own.items() if Path(name).parts[0] in text}
    files |= {before or comment: body for before, comment, body in SHOWN_FILE.findall(text)}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LLMSIM_DB", raising=False)


@each(PAGES)
def test_links_resolve(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", prose(README)))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


@pytest.mark.parametrize("name", [command.name for command in load_commands()])
def test_every_command_is_indexed(name):
    family = name.split()[0]
    assert f"`{family}`" in prose(README)
    assert f"`llmsim {name}`" in prose(ROOT / "docs/cli.md")
    assert f"| `{name.replace(' ', '.')}(" in prose(ROOT / "docs/python.md")


@each([page for page in PAGES if commands(page)])
@pytest.mark.usefixtures("reader")
def test_commands_run(page, capsys):
    for words in commands(page):
        _, keywords = parse(load_commands(), words)
        if any(re.fullmatch(need, word) for need in NOT_RUN.values() for word in words):
            continue
        status = main(words)
        printed = capsys.readouterr()
        assert status == 0, f"{shlex.join(words)}\n{printed.err}"
        assert printed.out, shlex.join(words)
        for flag in ("output", "plot", "save_model", "save_scenario", "save_system"):
            assert not keywords.get(flag) or Path(keywords[flag]).exists(), shlex.join(words)


@each([page for page in PAGES if blocks(page, "python")])
@pytest.mark.usefixtures("reader")
def test_python_runs(page):
    names = {"llmsim": llmsim}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
        for saved in re.findall(r'"(\w+\.(?:svg|png|yaml))"', block):
            assert Path(saved).exists(), saved


@each([page for page in PAGES if blocks(page, "cpp")])
def test_cpp_compiles(page):
    """A page's first block is a program, and the others go on at the end of its `main`."""
    program, *sequels = blocks(page, "cpp")
    source = program.removesuffix("}\n") + "".join(sequels) + "}\n"
    compiler = ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT / 'include'}", "-xc++", "-"]
    result = subprocess.run(compiler, input=source, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
