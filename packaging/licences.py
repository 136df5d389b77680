"""Prints the licences of the crates in the program and in its built-in plugins, for the given target."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

Package = dict[str, Any]

NOTICE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)", re.IGNORECASE)
PREFACE = """\
The program cairn and its built-in plugins contain these crates, and Rust's standard library (MIT OR Apache-2.0).
`cadical` contains the SAT solver CaDiCaL. `libsqlite3-sys` contains SQLite, which is in the public domain.
The source of each crate is published on crates.io under its name and version.
"""


def linked(target: str, roots: set[str]) -> list[Package]:
    """The crates of others that `roots` need at run time."""
    command = ["cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}"]
    metadata = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    packages = {package["id"]: package for package in metadata["packages"]}
    needs = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    left = [key for key in metadata["workspace_members"] if packages[key]["name"] in roots]
    seen = set(left)
    while left:
        for need in needs[left.pop()]:
            if need["pkg"] not in seen and any(kind["kind"] is None for kind in need["dep_kinds"]):
                seen.add(need["pkg"])
                left.append(need["pkg"])
    return [packages[key] for key in seen if packages[key]["source"]]


def notices(package: Package) -> set[str]:
    """Its own, and those of the code that it bundles."""
    files = Path(package["manifest_path"]).parent.rglob("*")
    found = (path for path in files if NOTICE.match(path.name) and path.is_file() and path.suffix != ".rs")
    return {path.read_text(errors="replace").strip() for path in found}


def main() -> None:
    plugins = {path.stem for path in Path("plugins/dist").glob("*.wasm")}
    packages = linked(sys.argv[1], {"cairn"}) + linked("wasm32-unknown-unknown", plugins)
    named = {f"{package['name']} {package['version']}": package for package in packages}
    users: dict[str, list[str]] = defaultdict(list)
    print(PREFACE)
    for name, package in sorted(named.items()):
        texts = notices(package)
        if not texts and not package["license"]:
            sys.exit(f"{name} states no licence")
        where = "" if texts else f" (its package has no text of that; see {package['repository']})"
        print(f"{name}: {package['license'] or 'see below'}{where}")
        for text in sorted(texts):
            users[text].append(name)
    for text, names in users.items():
        print(f"\n{'=' * 100}\n{', '.join(names)}\n{'=' * 100}\n\n{text}")


if __name__ == "__main__":
    main()
