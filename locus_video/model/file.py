"""The model file: a `.npz` of plain float arrays and a short header (docs/model-file.md).

It is the same for every method; each method names and checks its own arrays.
"""

import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from locus_video.errors import LocusError
from locus_video.features.looks import RECIPES
from locus_video.records import Floats
from locus_video.settings import METHODS, Features, Method

FORMAT, VERSION = "locus-video model", 1
MOST_BYTES, MOST_ARRAYS = 64 * 2**20, 64  # unpacked
VALUES = -1e6, 1e6  # so that products of values stay finite


class DamagedModel(ValueError):
    """The file's arrays are not those that its method writes."""


@dataclass(frozen=True)
class ModelFile:
    """`features` is never `auto`."""

    method: Method
    features: Features
    arrays: Mapping[str, Floats]

    def write(self, path: Path) -> None:
        """Write in place: give a staged draft's path. Equal models make equal bytes."""
        header = {
            "format": FORMAT,
            "version": VERSION,
            "method": self.method,
            "features": self.features,
            "recipe": RECIPES[self.features],
        }
        arrays = {name: np.asarray(array, "<f4") for name, array in self.arrays.items()}
        with zipfile.ZipFile(path, "w") as archive:
            for name, array in {"header": np.array(json.dumps(header)), **arrays}.items():
                undated = zipfile.ZipInfo(f"{name}.npy")
                undated.compress_type = zipfile.ZIP_DEFLATED
                with archive.open(undated, "w") as member:
                    npy.write_array(member, array, (1, 0), allow_pickle=False)

    @classmethod
    def read(cls, path: Path) -> "ModelFile":
        try:
            if path.exists() and not path.is_file():
                raise _foreign(path)
            if path.stat().st_size > MOST_BYTES:
                raise _oversized(path)
            with path.open("rb") as file:
                if file.read(2) != b"PK":
                    raise _foreign(path)
                return cls._unpack(path, file)
        except OSError as error:
            raise LocusError(f"Cannot read the model {path}: {error.strerror}.") from error

    @classmethod
    def _unpack(cls, path: Path, file: IO[bytes]) -> "ModelFile":
        try:
            with zipfile.ZipFile(file) as archive:
                members = {m.filename.removesuffix(".npy"): m for m in archive.infolist()}
                if "header" not in members:
                    raise _foreign(path)
                size = sum(member.file_size for member in members.values())
                if size > MOST_BYTES or len(members) > MOST_ARRAYS:
                    raise _oversized(path)
                method, features = _checked_header(path, _array(archive, members.pop("header")))
                return cls(method, features, {n: _array(archive, m) for n, m in members.items()})
        except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, OSError, RuntimeError) as e:
            raise damaged(path) from e

    def array(self, name: str, *shape: int | None, within: tuple[float, float] = VALUES) -> Floats:
        """The array `name`, which must lie `within` and have `shape`, where None is any length."""
        array = self.arrays.get(name)
        if (
            array is None
            or array.dtype != np.dtype("<f4")
            or array.ndim != len(shape)
            or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True))
            or not ((within[0] <= array) & (array <= within[1])).all()
        ):
            raise DamagedModel(name)
        return np.array(array, np.float32, order="C")


def damaged(path: Path) -> LocusError:
    return LocusError(f"The model {path} is damaged. Copy it again, or learn it again.")


def _foreign(path: Path) -> LocusError:
    return LocusError(f"{path} is not a locus-video model. Make one with `locus-video learn`.")


def _oversized(path: Path) -> LocusError:
    return LocusError(
        f"{path} is too large to be a model, which holds at most {MOST_BYTES >> 20} MB "
        f"in {MOST_ARRAYS} arrays. Check the name."
    )


def _array(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> np.ndarray:
    """NumPy allocates what an array's own header claims, so the claim is checked first."""
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DamagedModel(info.filename)
    with archive.open(info) as member:
        if npy.read_magic(member) != (1, 0):
            raise DamagedModel(info.filename)
        shape, _, dtype = npy.read_array_header_1_0(member)
        if not dtype.itemsize or math.prod(shape) * dtype.itemsize > info.file_size:
            raise DamagedModel(info.filename)
        member.seek(0)
        return np.asarray(npy.read_array(member, allow_pickle=False))


def _checked_header(path: Path, text: np.ndarray) -> tuple[Method, Features]:
    try:
        header = json.loads(text.item()) if text.dtype.kind == "U" else None
    except ValueError:
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise _foreign(path)
    version, method, features = (header.get(key) for key in ("version", "method", "features"))
    if not (isinstance(version, int) and isinstance(method, str) and isinstance(features, str)):
        raise DamagedModel("header")
    if version > VERSION or method not in METHODS or features not in RECIPES:
        raise LocusError(f"The model {path} was made by a newer locus-video. Upgrade to use it.")
    if header.get("recipe") != RECIPES[features]:
        raise LocusError(
            f"The model {path} was learned with other {features} features than this version's. "
            "Learn it again."
        )
    return method, features
