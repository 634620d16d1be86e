"""Finding input files and opening them."""

import glob
import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from firth.errors import FirthError, InputError, MissingFileError, SettingError


@dataclass(frozen=True)
class InputFile:
    """A file's contents, unzipped."""

    name: str
    data: bytes
    provenance: dict[str, Any]

    def text(self, encoding: str) -> str:
        cure = 'Name its encoding with --encoding (in Python, encoding=), such as "cp1252" or "utf-16".'
        try:
            text = self.data.decode(encoding)
        except LookupError as error:
            raise SettingError(f"{encoding!r} is not a text encoding that Python knows. {cure}") from error
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(f"{self.name}, line {line}: this is not {encoding.upper()} text. {cure}") from error
        if "\0" in text[:2]:
            raise InputError(f"{self.name} starts with a zero byte, so it is not {encoding.upper()} text. {cure}")
        return text.removeprefix("\ufeff")

    @contextmanager
    def parsing(self, kind: str) -> Iterator[None]:
        """Blame the file for whatever a library raises: parsers of binary formats have no closed set of errors."""
        try:
            yield
        except (FirthError, MemoryError):
            raise
        except (Exception, pl.exceptions.PanicException) as error:
            raise InputError(
                f"{self.name} cannot be read as {kind}. It is damaged, has a password, or needs another `format=`."
            ) from error


def open_file(path: Path, name: str) -> InputFile:
    try:
        stored = path.read_bytes()
        data = gzip.decompress(stored) if path.suffix.lower() == ".gz" else stored
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is cut short, damaged or not a gzip file.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return InputFile(name, data, {"name": name, "bytes": len(stored), "sha256": hashlib.sha256(stored).hexdigest()})


def extension(path: Path) -> str:
    """The extension in lower case, looking through .gz."""
    return Path(path.name.lower().strip().removesuffix(".gz")).suffix


def is_collection(path: Path) -> bool:
    """Whether a path stands for many files. A file that exists is itself, even if it is called 'data [1].csv'."""
    return os.path.isdir(path) or (not os.path.exists(path) and any(sign in str(path) for sign in "*?["))  # noqa: PTH110, PTH112


def expand(path: Path) -> list[Path]:
    """The files in a folder and its subfolders, or those that match a pattern, in order of name."""
    pattern = f"{glob.escape(str(path))}/**" if os.path.isdir(path) else str(path)  # noqa: PTH112
    # glob.glob leaves out hidden files. Office marks an open document with a file whose name starts with ~$.
    matches = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
    files = sorted(match for match in matches if not match.is_dir() and not match.name.startswith("~$"))
    if not files:
        raise MissingFileError(f"There are no files in {path}." if path.is_dir() else f"No files match {path}.")
    return files


def short_names(paths: list[Path], inputs: list[Path]) -> list[str]:
    """Each path from the deepest folder that holds all the inputs, so that names do not depend on the machine."""
    absolute = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (resolve would follow links)
    folders = {path.parent for path in absolute} | {os.path.abspath(path) for path in inputs if path.is_dir()}  # noqa: PTH100
    root = os.path.commonpath(list(folders))
    return [mend_surrogates(path.relative_to(root).as_posix()) for path in absolute]


def mend_surrogates(text: str) -> str:
    """Replace halves of characters, which Python's strings can hold and Polars' cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
