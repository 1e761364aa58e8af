"""Every example in the manual and the docstrings runs, and every link leads somewhere."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import coincide

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return page.read_text(encoding="utf-8")


def with_examples():
    modules = pkgutil.walk_packages(coincide.__path__, "coincide.")
    names = [module.name for module in modules if not module.name.endswith(("__main__", "_core"))]
    return [
        name for name in names if b">>>" in Path(importlib.util.find_spec(name).origin).read_bytes()
    ]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(text_of(p))], ids=lambda p: p.name
)
def test_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    namespace = {"__name__": "__example__"}
    for example in EXAMPLE.findall(text_of(page)):
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.parametrize("name", with_examples())
def test_docstring_examples(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    module = importlib.import_module(name)
    source = Path(module.__file__).read_text(encoding="utf-8")
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    # By the source, as the public classes say that they belong to `coincide`.
    for defined in re.findall(r"^(?:def|class) (\w+)", source, re.MULTILINE):
        for test in doctest.DocTestFinder().find(
            getattr(module, defined), defined, False, vars(module)
        ):
            runner.run(test)
    assert runner.tries == source.count(">>> ")
    assert runner.failures == 0


def test_links_lead_to_files():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text_of(page))
    ]
    assert [link for link in links if not link.exists()] == []
