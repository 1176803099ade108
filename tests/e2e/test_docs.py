"""The manual's links lead somewhere, and its config examples are valid."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import ERRSIFTD, ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
# The other YAML examples configure other programs, or name files that only an operator has.
CONFIG_EXAMPLE = re.compile(r"```yaml\n((?:defaults|http|journal):.*?)```", re.DOTALL)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.release_only
def test_links_lead_somewhere() -> None:
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


@pytest.mark.release_only
def test_config_examples_are_valid(tmp_path: Path) -> None:
    examples = [text for page in PAGES for text in CONFIG_EXAMPLE.findall(page.read_text())]
    assert examples
    config = tmp_path / "errsift.yaml"
    for text in examples:
        config.write_text(text)
        done = subprocess.run([ERRSIFTD, "--config", config, "--check"], capture_output=True)
        assert done.returncode == 0, text + done.stderr.decode()
