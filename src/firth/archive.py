"""The .firth container: one ZIP64 of JSON, .npy and Parquet. docs/file-format.md describes it.

It stores a state: a nested dict whose leaves are JSON values, NumPy arrays or Polars frames.
"""

import errno
import json
import math
import mmap
import os
import secrets
import shutil
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from firth.errors import FormatError, MissingFileError, OutputError

FORMAT_VERSION = 1
State = dict[str, Any]

_MANIFEST = "firth.json"
_ALIGNMENT = 64
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and of the extra fields
_ZIP64_FIELD_SIZE = 20
_PADDING_FIELD = 0xD935  # the extra field that Android's zipalign pads with
_DAMAGE = (
    zipfile.BadZipFile,
    struct.error,
    pl.exceptions.PolarsError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
)


def write(path: str | os.PathLike[str], kind: str, state: State) -> None:
    """Store a state. An existing file is replaced only once the new one is whole."""
    members: dict[str, np.ndarray | pl.DataFrame] = {}
    values = _set_aside(state, members)
    manifest = {"format": FORMAT_VERSION, "kind": kind, "written_by": version("firth"), "members": list(members)}
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps({**manifest, "state": values}))
        for name, content in members.items():
            with archive.open(_aligned_entry(name, archive.start_dir), "w", force_zip64=True) as member:
                if isinstance(content, np.ndarray):
                    np.lib.format.write_array(member, np.require(content, requirements="C"), (1, 0), allow_pickle=False)
                else:
                    member.write(_parquet(content))


def read(path: str | os.PathLike[str]) -> tuple[str, State]:
    """The kind and the state of a stored file. Arrays are read-only maps of it."""
    try:
        with Path(path).open("rb") as file:
            return _read(path, file)
    except FileNotFoundError:
        raise MissingFileError(f"There is no file {path}.") from None
    except FormatError:
        raise
    except (*_DAMAGE, OSError) as error:
        raise FormatError(f"{path} is damaged, or is not a .firth file ({error}).") from error


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary file beside `path`, and rename it to `path` if the block succeeds."""
    with _temporary_beside(path) as (temporary, target):
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Fail now, as writing would fail after a long run."""
    with _temporary_beside(path):
        pass


def remove_leftovers(path: str | os.PathLike[str]) -> None:
    """Remove the half-written versions of `path` that killed processes have left."""
    target = Path(path).resolve()
    for leftover in target.parent.glob(f"{_temporary_prefix(target)}*.tmp"):
        leftover.unlink(missing_ok=True)


def _temporary_prefix(target: Path) -> str:
    # A hash, since the name itself may be as long as a name can be.
    return f".firth-{zlib.crc32(os.fsencode(target.name)):08x}-"


@contextmanager
def _temporary_beside(path: str | os.PathLike[str]) -> Iterator[tuple[Path, Path]]:
    try:
        target = Path(path).resolve()
        if target.exists() and not target.is_file():
            raise OutputError("it is a folder" if target.is_dir() else "it is not an ordinary file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OutputError(os.strerror(errno.EACCES))
        if not target.parent.exists():
            raise OutputError(f"there is no folder {Path(path).parent}")
        temporary = target.with_name(f"{_temporary_prefix(target)}{secrets.token_hex(6)}.tmp")
        temporary.touch(exist_ok=False)
        try:
            yield temporary, target
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _set_aside(state: State, members: dict[str, Any], folder: str = "") -> State:
    """The JSON part of a state. Arrays and frames go into `members`, each named by its path of keys."""
    values = {}
    for key, value in state.items():
        if isinstance(value, np.ndarray):
            members[f"{folder}{key}.npy"] = value
        elif isinstance(value, pl.DataFrame):
            members[f"{folder}{key}.parquet"] = value
        else:
            values[key] = _set_aside(value, members, f"{folder}{key}/") if isinstance(value, dict) else value
    return values


def _aligned_entry(name: str, position: int) -> zipfile.ZipInfo:
    """An entry whose header is padded so that its content starts on a boundary."""
    entry = zipfile.ZipInfo(name)
    padding = -(position + _LOCAL_HEADER.size + len(name.encode()) + 6 + _ZIP64_FIELD_SIZE) % _ALIGNMENT
    entry.extra = struct.pack("<HHH", _PADDING_FIELD, 2 + padding, _ALIGNMENT) + bytes(padding)
    return entry


def _parquet(frame: pl.DataFrame) -> memoryview:
    # Polars would write to a zip member's descriptor behind zipfile's back.
    frame.write_parquet(buffer := BytesIO())
    return buffer.getbuffer()


def _read(path: str | os.PathLike[str], file: Any) -> tuple[str, State]:
    with zipfile.ZipFile(file) as archive:
        mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        manifest = json.loads(bytes(_content(mapped, archive.getinfo(_MANIFEST))))
        if manifest["format"] > FORMAT_VERSION:
            raise FormatError(
                f"{path} is in format {manifest['format']}, from a newer firth. Upgrade firth to open it."
            )
        for name in manifest["members"]:
            *folders, key = name.rpartition(".")[0].split("/")
            place = manifest["state"]
            for folder in folders:
                place = place[folder]
            content = _content(mapped, archive.getinfo(name))
            place[key] = _array(content) if name.endswith(".npy") else pl.read_parquet(bytes(content))
    return str(manifest["kind"]), dict(manifest["state"])


def _content(mapped: memoryview, entry: zipfile.ZipInfo) -> memoryview:
    if entry.compress_type != zipfile.ZIP_STORED:
        raise zipfile.BadZipFile(f"{entry.filename} is compressed")
    start = entry.header_offset + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(mapped, entry.header_offset))
    content = mapped[start : start + entry.file_size]
    if zlib.crc32(content) != entry.CRC:
        raise zipfile.BadZipFile(f"{entry.filename} fails its checksum")
    return content


def _array(content: memoryview) -> np.ndarray:
    header = BytesIO(content[:4096])
    np.lib.format.read_magic(header)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(header)
    values = np.frombuffer(content, dtype, math.prod(shape), header.tell())
    return values.reshape(shape, order="F" if fortran_order else "C")
