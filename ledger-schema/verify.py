#!/usr/bin/env python3
"""Checks a ledger's chain, signatures, approvals and blobs, with ssh-keygen and none of cairn's code.

Usage: verify.py LEDGER ALLOWED_SIGNERS CHECKPOINT
Exit codes: 0 all holds, 1 the evidence does not, 2 it could not run.

It does not replay traces or check certificates, so it shows who said what, and not that it is true.
"""

import hashlib
import json
import sqlite3
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BLOB_FIELDS = {"bytes", "calls", "component", "context", "helpers", "reply", "revision", "symbols", "witness"}


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"The evidence does not hold: {otherwise}")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def check_signature(what: str, data: bytes, signature: bytes, key: str, namespace: str, signers: str) -> None:
    """Of the signers, only the lines with this very key count."""
    lines = [line for line in signers.splitlines() if key.split()[-1] in line.split()]
    # The ledger's times prove nothing, so a key that is trusted for a time is not trusted.
    lines = [line for line in lines if "valid-" not in line.lower()]
    lines = [f"unnamed {line}" if line.startswith("ssh-") else line for line in lines]
    if namespace == "cairn-approval":
        lines = [line for line in lines if "namespaces=" in line.lower()]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "signature").write_bytes(signature)
        Path(folder, "signers").write_text("".join(f"{line}\n" for line in lines))

        def keygen(*words: str) -> subprocess.CompletedProcess[bytes]:
            command = ["ssh-keygen", "-Y", *words, "-f", "signers", "-s", "signature"]
            return subprocess.run(command, input=data, cwd=folder, capture_output=True, check=False)

        names = keygen("find-principals").stdout.decode().splitlines()
        is_good = any(keygen("verify", "-I", name, "-n", namespace).returncode == 0 for name in names)
    require(is_good, f"{what} has a bad signature, or its key is not trusted for {namespace}")


def named_blobs(value: Any) -> Iterator[str]:
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []
    )
    for name, inner in members:
        yield from [inner] if name in BLOB_FIELDS and isinstance(inner, str) else named_blobs(inner)


def main(ledger: Path, signers_file: Path, checkpoint_file: Path) -> None:
    signers = signers_file.read_text("utf-8-sig", errors="replace")
    database = sqlite3.connect(f"{ledger.resolve().as_uri()}?mode=ro", uri=True)
    database.text_factory = bytes
    require(database.execute("PRAGMA user_version").fetchone() == (1,), "it is not a ledger of format 1")
    blobs = set()
    for name, size, data in database.execute("SELECT hash, size, data FROM blobs"):
        plain = zlib.decompressobj().decompress(data, min(size, 512 << 20) + 1)
        require((sha256(plain), len(plain)) == (name.decode(), size), f"blob {name!r} is damaged")
        blobs.add(name.decode())

    hashes: list[str] = []
    events: dict[str, Any] = {}
    runners, approvers = set(), set()
    for number, body, signature in database.execute("SELECT number, body, signature FROM events ORDER BY 1"):
        event, what = json.loads(body), f"event {number}"
        check_signature(what, body, signature, event["actor"], "cairn-event", signers)
        link = (len(hashes), len(hashes), hashes[-1] if hashes else None)
        require((number, event["number"], event["previous"]) == link, f"{what} is out of place")
        hashes.append(sha256(body))
        events[hashes[-1]], payload = event, event["payload"]
        runners.add(event["actor"])
        require(blobs.issuperset(named_blobs(payload)), f"the ledger has no blob for {what}")
        is_decision = event["kind"] == "change-decided"
        require("letter" in event or not is_decision, f"{what} has no letter")
        if letter := event.get("letter"):
            said = json.loads(letter["body"])
            # Anybody may send a hint or a request.
            role = ("cairn-approval", signers) if is_decision else ("cairn-letter", f"x {said['author']}")
            check_signature(
                what, letter["body"].encode(), letter["signature"].encode(), said["author"], *role
            )
            signed = (said["hunt"], said["kind"], said["payload"])
            require(signed == (hashes[0], event["kind"], payload), f"{what} is not what its letter says")
        if is_decision:
            approvers.add(said["author"])
            request = events.get(payload["event"], {}).get("payload", {})
            asked = (request.get("parent"), request.get("design", {}).get("revision"))
            require(asked == (payload["parent"], payload["revision"]), f"{what} is for another diff")
    require(
        hashes and approvers <= set(events[hashes[0]]["payload"]["approvers"]) - runners, "a false approver"
    )

    line, signature = checkpoint_file.read_text("utf-8-sig").encode().split(b"\n", 1)
    kept = json.loads(line)
    check_signature("the checkpoint", line + b"\n", signature, kept["actor"], "cairn-checkpoint", signers)
    ends = [hashes[0], *hashes[kept["events"] - 1 : kept["events"]]]
    require(ends == [kept["hunt"], kept["head"]], "the ledger does not have the checkpoint's head")
    print(f"{len(hashes)} events and {len(blobs)} blobs hold. The checkpoint covers {kept['events']} events.")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    try:
        main(*map(Path, sys.argv[1:]))
    except (OSError, sqlite3.OperationalError) as cause:
        print(f"Cannot read the three files, or run ssh-keygen: {cause}", file=sys.stderr)
        sys.exit(2)
    except (ValueError, KeyError, TypeError, zlib.error, sqlite3.DatabaseError) as cause:
        require(False, f"the ledger or the checkpoint is malformed: {cause}")
