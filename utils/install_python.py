"""Installs a Python from conda-forge, for the JAX that Debian's is too old to run."""

import argparse
import asyncio

import rattler


async def install(version: str, folder: str) -> None:
    packages = await rattler.solve(
        ["conda-forge"],
        [f"python={version}", "pip"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, folder, show_progress=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    parser.add_argument("folder")
    asyncio.run(install(**vars(parser.parse_args())))
