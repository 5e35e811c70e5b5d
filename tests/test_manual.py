"""Runs the manual's own commands and snippets, as a newcomer would."""

import os
import re
import subprocess
import sys

import click
import pytest

from iort.cli.main import main
from iort.scenario.loading import load_scenario


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.fixture
def run(tmp_path, repository):
    for name in ("Makefile", "scripts", "examples"):
        (tmp_path / name).symlink_to(repository / name)
    # The demo lasts a minute unless it is told otherwise.
    environment = os.environ | {"ARGS": "--duration 2", "DISPLAY": "", "MPLBACKEND": "agg"}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_tutorial_leads_from_the_demo_to_a_plot(repository, tmp_path, run):
    pytest.importorskip("iort_gazebo")
    for language, text in blocks(repository / "docs/tutorial.md"):
        if language == "sh":
            run("bash", "-ec", text)
        else:
            (tmp_path / text.split()[1]).write_text(text)
    assert (tmp_path / "sinr.png").stat().st_size > 10_000
    assert len(list(tmp_path.glob("runs/*/report.html"))) == 5


@pytest.mark.parametrize("page", ["python.md", "own-models.md"])
def test_a_pages_snippets_run_in_turn(repository, run, page):
    found = blocks(repository / "docs" / page)
    for language, text in found:
        if language == "sh":
            assert "Results are in" in run("bash", "-ec", text)
    assert run(sys.executable, "-c", "\n".join(text for kind, text in found if kind == "python"))


def test_every_link_between_pages_leads_to_a_heading(repository):
    for page in (repository / "README.md", *repository.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                slugs = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in slugs, f"{page.name}: {path}#{anchor}"


def test_the_readme_lists_every_page(repository):
    readme = (repository / "README.md").read_text()
    assert [p.name for p in repository.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []


def test_every_command_in_the_manual_has_its_options(repository):
    pytest.importorskip("iort_bringup")
    context = click.Context(main)
    for page in (repository / "README.md", *repository.glob("docs/*.md")):
        text = page.read_text().replace("\\\n", "")
        for name, rest in re.findall(r"(?:^|`|env )iort ([a-z]+)( [^`#\n]*--[^`#\n]*)", text, re.M):
            known = main.get_command(context, name).get_params(context)
            options = {option for each in known for option in (*each.opts, *each.secondary_opts)}
            assert set(re.findall(r" (--[a-z-]+)", rest)) <= options, f"{page.name}: {name}{rest}"


def test_every_whole_scenario_in_the_manual_loads(repository, tmp_path):
    pages = "".join(page.read_text() for page in repository.glob("docs/*.md"))
    found = [text for text in re.findall(r"```yaml\n(.*?)```", pages, re.S) if "extends:" in text]
    assert found
    for text in found:
        (tmp_path / "shown.yaml").write_text(text)
        load_scenario(tmp_path / "shown.yaml")
