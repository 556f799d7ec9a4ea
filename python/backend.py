"""The PEP 517 hooks. They need nothing from PyPI, which compute nodes seldom reach: make does the building."""

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Dict

_HEADER = Path("include/papimem.h").read_text(encoding="utf-8")
VERSION = re.findall(r'#define PAPIMEM_VERSION "(.*)"', _HEADER)[0]
NAME = f"papimem-{VERSION}"
METADATA = f"""\
Metadata-Version: 2.2
Name: papimem
Version: {VERSION}
Summary: Memory use, limits and hierarchy, and region marks for papi_mem_run
License: BSD-3-Clause
Requires-Python: >=3.8
Classifier: Typing :: Typed
""".encode()


def _make(build: str, target: str) -> None:
    make = shutil.which("gmake") or shutil.which("make")
    if not make:
        raise SystemExit("papimem needs GNU make and a C compiler, and there is no make on the PATH")
    # A login node has many CPUs, and many users.
    jobs = min(os.cpu_count() or 1, 8)
    subprocess.run([make, f"-j{jobs}", f"BUILD={build}", target], check=True)


def _record(files: Dict[str, bytes]) -> bytes:
    def line(path: str, content: bytes) -> str:
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        return f"{path},sha256={digest},{len(content)}\n"

    return ("".join(line(*file) for file in files.items()) + f"{NAME}.dist-info/RECORD,,\n").encode()


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    tag = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    with tempfile.TemporaryDirectory() as build:
        _make(build, "python")
        files = {f"papimem/{path.name}": path.read_bytes() for path in sorted(Path(build, "python/papimem").iterdir())}
    info = f"{NAME}.dist-info"
    files[f"{info}/LICENSE"] = Path("LICENSE").read_bytes()
    files[f"{info}/METADATA"] = METADATA
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: papimem\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/RECORD"] = _record(files)

    name = f"{NAME}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{NAME}.tar.gz"
    with tempfile.TemporaryDirectory() as build:
        _make(build, "dist")
        with tarfile.open(Path(build, name)) as release, tarfile.open(Path(sdist_directory, name), "w:gz") as sdist:
            for member in release:
                sdist.addfile(member, release.extractfile(member) if member.isfile() else None)
            info = tarfile.TarInfo(f"{NAME}/PKG-INFO")
            info.size = len(METADATA)
            sdist.addfile(info, io.BytesIO(METADATA))
    return name
