"""Makes outputs appear whole or not at all, and never in the place of something else."""

import os
import secrets
import shutil
import zlib
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Self

import av

from locus_video.errors import LocusError
from locus_video.media.numbered_pngs import NUMBERED_NAME, is_ours, numbered_files

REMOVAL_PASSES = 20  # a thread that is still writing may add a file during a pass

_open_stagings: set["Staging"] = set()
_publishing = Lock()


def abandon_drafts() -> None:
    """Remove every draft, for a process that is about to exit without unwinding."""
    _publishing.acquire()  # and keep it, so that nothing is published from now on
    for staging in list(_open_stagings):
        staging.discard_all()


def remove_drafts_of(name: Path) -> None:
    """Remove what a process that was killed while writing `name` left behind."""
    final = Path(os.path.realpath(name))
    for folder in (final.parent, final):
        for draft in folder.glob(_draft_name(final, "*")):
            _remove(draft)


@contextmanager
def writing(name: Path) -> Iterator[None]:
    """Report a full disk or the like under the output's own name."""
    try:
        yield
    except (OSError, av.FFmpegError) as error:
        raise LocusError(f"Cannot write {name}: {error.strerror or error}.") from error


@dataclass(frozen=True)
class Draft:
    """An output in the making: write to `path`, and it becomes `final`, which users call `name`.

    A folder that is a `tree` holds files of any name, and publishing it removes none.
    """

    name: Path
    final: Path
    path: Path
    tree: bool = False


class Staging:
    """Hands out hidden drafts, publishes them on `commit`, and removes what is left on exit."""

    def __init__(self, inputs: Iterable[Path], overwrite: bool) -> None:
        self._inputs = set(map(_identity, inputs)) - {None}
        self._overwrite = overwrite
        self._drafts: list[Draft] = []

    def __enter__(self) -> Self:
        _open_stagings.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        self.discard_all()
        _open_stagings.discard(self)

    @property
    def names(self) -> tuple[Path, ...]:
        return tuple(draft.name for draft in self._drafts)

    def file(self, name: Path) -> Draft:
        with writing(name):
            final = self._claim(name)
            if _is_taken(final):
                if not final.is_file():
                    raise LocusError(f"{name} is a folder or device. Give the name of a file.")
                self._check_replaceable(name, final)
            draft = self._add(name, final, final.parent)
            draft.path.touch(exist_ok=False)
        return draft

    def folder(self, name: Path) -> Draft:
        """A folder of numbered PNGs. Other files in an existing one are left alone."""
        return self._folder(name, None)

    def tree(self, name: Path, pngs: Collection[Path]) -> Draft:
        """A folder for the relative paths `pngs`. Other files in an existing one are left alone."""
        return self._folder(name, pngs)

    def _folder(self, name: Path, pngs: Collection[Path] | None) -> Draft:
        with writing(name):
            final = self._claim(name)
            if _is_taken(final):
                if not final.is_dir():
                    raise LocusError(f"{name} is a file. Give the name of a folder.")
                for old in numbered_files(final) if pngs is None else _existing(final, pngs):
                    self._check_not_input(name, old)
                    if not is_ours(old):
                        raise LocusError(
                            f"{name} holds {old.name}, which locus-video did not write. "
                            "Choose another folder."
                        )
                    self._check_replaceable(name, old)
            # An existing folder may be a mount point, so its draft goes inside.
            draft = self._add(name, final, final if final.exists() else final.parent, bool(pngs))
            draft.path.mkdir()
        return draft

    def discard(self, draft: Draft) -> None:
        self._drafts.remove(draft)
        _remove(draft.path)

    def discard_all(self) -> None:
        for draft in self._drafts:
            _remove(draft.path)

    def commit(self) -> None:
        # Ctrl-C reaches only the main thread, so it cannot leave half of the outputs replaced.
        with ThreadPoolExecutor(1, "locus-publish") as worker:
            worker.submit(self._publish).result()

    def _publish(self) -> None:
        with _publishing:
            for draft in self._drafts:
                with writing(draft.name):
                    if draft.path.is_dir() and draft.final.is_dir():
                        (_graft if draft.tree else _merge)(draft.path, draft.final)
                    else:
                        draft.path.replace(draft.final)

    def _add(self, name: Path, final: Path, parent: Path, tree: bool = False) -> Draft:
        path = parent / _draft_name(final, secrets.token_hex(4))
        self._drafts.append(Draft(name, final, path, tree))
        return self._drafts[-1]

    def _claim(self, name: Path) -> Path:
        final = Path(os.path.realpath(name))
        if not final.parent.is_dir():
            raise LocusError(f"Cannot write {name}: its folder does not exist. Create it first.")
        self._check_not_input(name, final)
        for other in self._drafts:
            if _collides(final, other.final) or _collides(other.final, final):
                raise LocusError(f"{name} is named for two outputs. Give each its own name.")
        return final

    def _check_not_input(self, name: Path, target: Path) -> None:
        if _identity(target) in self._inputs:
            raise LocusError(f"{name} is also an input. Choose another name for the output.")

    def _check_replaceable(self, name: Path, old: Path) -> None:
        if not self._overwrite:
            raise LocusError(f"{name} already exists. Add --overwrite to replace it.")
        if not os.access(old, os.W_OK):
            raise LocusError(f"Cannot write {name}: it is read-only. Choose another name.")


def _draft_name(final: Path, token: str) -> str:
    return f".locus-{zlib.crc32(os.fsencode(final.name)):08x}-{token}.partial"


def _is_taken(path: Path) -> bool:
    """Raises for a name that cannot be used. From Python 3.14, `Path.exists` would not."""
    try:
        path.stat()
    except FileNotFoundError:
        return False
    return True


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file; None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _existing(folder: Path, relative: Iterable[Path]) -> Iterator[Path]:
    """What stands at the `relative` paths, or where one of their folders should be."""
    for path in relative:
        yield from (folder / up for up in path.parents if (folder / up).is_file())
        if (folder / path).exists():
            yield folder / path


def _collides(path: Path, other: Path) -> bool:
    """Whether `path` is `other` or one of its numbered PNGs. Many file systems ignore case."""
    names = [path, path.parent] if NUMBERED_NAME.fullmatch(path.name) else [path]
    return any(str(name).casefold() == str(other).casefold() for name in names)


def _remove(path: Path) -> None:
    """Never raises: that would hide the failure that is being cleaned up after."""
    with suppress(OSError):
        for _ in range(REMOVAL_PASSES):
            if not path.is_dir():
                path.unlink()
                break
            shutil.rmtree(path, ignore_errors=True)


def _graft(draft: Path, final: Path) -> None:
    for new in [path for path in draft.rglob("*") if path.is_file()]:
        target = final / new.relative_to(draft)
        target.parent.mkdir(parents=True, exist_ok=True)
        new.replace(target)


def _merge(draft: Path, final: Path) -> None:
    for old in filter(is_ours, numbered_files(final)):
        old.unlink()
    for new in numbered_files(draft):
        new.replace(final / new.name)
