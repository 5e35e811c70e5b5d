"""Installs the conda packages of environment.yml into a prefix, and lists the pip ones.

Runs in the small bootstrap environment that holds py-rattler and PyYAML.
"""

import asyncio
import os
import sys
from pathlib import Path

import yaml
from rattler import VirtualPackage, install, solve


async def main(environment_file: Path, prefix: Path, pip_list: Path) -> None:
    environment = yaml.safe_load(environment_file.read_text())
    *conda_specs, pip_section = environment["dependencies"]
    records = await solve(
        environment["channels"], conda_specs, virtual_packages=VirtualPackage.detect()
    )
    print(f"      {len(records)} packages", flush=True)
    await install(records, target_prefix=prefix, show_progress=True)
    pip_list.write_text("\n".join(pip_section["pip"]))


if __name__ == "__main__":
    asyncio.run(main(*map(Path, sys.argv[1:])))
    os._exit(0)  # rattler's threads sometimes crash an interpreter that is shutting down
