"""What import-linter cannot see of the layers."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_includes_point_up_the_list_in_the_manual():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    table = page[page.index("| `cpp/` |") : page.index("| `python/coincide/` |")]
    names = (re.findall(r"`(\w+)/`", line.split("|")[1]) for line in table.strip().splitlines()[2:])
    rank = {folder: place for place, row in enumerate(names) for folder in row}
    assert set(rank) == {path.name for path in (ROOT / "cpp").iterdir()}
    for path in (ROOT / "cpp").glob("*/*.?pp"):
        included = re.findall(r'#include "(\w+)/', path.read_text(encoding="utf-8"))
        assert all(rank[folder] <= rank[path.parent.name] for folder in included), path


def test_only_the_extension_is_imported_through_the_package():
    for path in (ROOT / "python/coincide").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        found = re.findall(
            r"^ *(?:from coincide import (.*)|import coincide\b(?!\.))", source, re.M
        )
        assert set(found) <= {"_core", "_config"}, path
