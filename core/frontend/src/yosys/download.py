"""Runs pip. The wheel is only unpacked, so the version of Python that it asks for does not matter."""

import importlib
import runpy
import sys
import types

# Before version 19.2, pip holds a wheel to the running Python even when it downloads for another.
for name in ("pip.utils.packaging", "pip._internal.utils.packaging"):
    try:
        module = importlib.import_module(name)
    except ImportError:
        continue
    if "sys" in vars(module):
        vars(module)["sys"] = types.SimpleNamespace(**dict(vars(sys), version_info=(3, 11, 0)))

runpy.run_module("pip", run_name="__main__", alter_sys=True)
