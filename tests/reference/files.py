"""The third-party files as they were saved, with what `expected.json` says of each view."""

import json


def expected_views(shared_data):
    """(data set, view name) -> (path, facts)."""
    found = {}
    for folder in (shared_data / "real", shared_data / "exports"):
        for name, about in json.loads((folder / "expected.json").read_bytes())["datasets"].items():
            for view, facts in about["views"].items():
                found[name, view] = folder / about.get("file", name), facts
    return found
