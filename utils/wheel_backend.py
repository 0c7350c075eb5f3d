"""Builds with scikit-build-core, and tags the wheel as one that stands alone."""

import platform
from typing import Any

from scikit_build_core import build


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    # The tools need no library that manylinux does not promise.
    glibc = platform.libc_ver()[1].replace(".", "_")
    tag = f"py3-none-manylinux_{glibc}_{platform.machine()}"
    settings = {"wheel.tags": tag, **(config_settings or {})}
    return str(build.build_wheel(wheel_directory, settings, metadata_directory))


build_editable = build.build_editable
build_sdist = build.build_sdist
get_requires_for_build_editable = build.get_requires_for_build_editable
get_requires_for_build_sdist = build.get_requires_for_build_sdist
get_requires_for_build_wheel = build.get_requires_for_build_wheel
