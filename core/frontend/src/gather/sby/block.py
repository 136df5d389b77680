"""Runs one Python block of a SymbiYosys file. Its code comes on standard input, and its lines go out, both as JSON."""

import importlib
import json
import os
import sys
import traceback

asked = json.loads(sys.stdin.buffer.read().decode())
lines = []  # type: list[object]
answer, sys.stdout = sys.stdout, sys.stderr
# A block may use these modules without importing them.
modules = ["json", "os", "platform", "re", "shutil", "sys", "tempfile", "time"]
names = {name: importlib.import_module(name) for name in modules}
given = {"task": asked["task"], "tags": set(asked["tags"]), "sbyfile": asked["file"], "output_lines": lines}
scope = dict(names, output=lines.append, **given)
try:
    os.chdir(asked["folder"])
    # The blank lines give the code the line numbers that it has in its file.
    exec(compile("\n" * asked["line"] + asked["code"], "<block>", "exec"), scope)  # noqa: S102
    if not all(isinstance(line, str) for line in lines):
        raise TypeError("output() takes a string")
    json.dump({"lines": lines}, answer)
except BaseException as error:  # noqa: BLE001
    numbers = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<block>"
    ]
    number = numbers[-1] if numbers else getattr(error, "lineno", None)
    json.dump({"fault": [number or asked["line"], type(error).__name__ + ": " + str(error)]}, answer)
