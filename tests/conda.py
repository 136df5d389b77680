"""Installs conda-forge packages in a folder: conda.py FOLDER SPEC..."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def main(folder: str, specs: list[str]) -> None:
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=folder, show_progress=False)


asyncio.run(main(sys.argv[1], sys.argv[2:]))
# The library's worker threads can crash the interpreter as it shuts down.
os._exit(0)
