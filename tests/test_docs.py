"""The manual's examples run as written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = "reading choices hops evaluation report training synthesis pretraining migrating tutorial"


@pytest.mark.parametrize(
    "page", ["README.md", "README.ko.md", *(f"docs/{name}.md" for name in PAGES.split())]
)
def test_examples(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    blocks = re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", (ROOT / page).read_text("utf-8"))
    assert blocks
    for language, code in blocks:
        runner = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
        done = subprocess.run(
            [*runner, code], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()


def test_links_lead_to_files_and_headings():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("src/**/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                slugs = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in slugs, (page.name, file, anchor)
