"""Every file is written through here: whole or not at all, and never over an input."""

import errno
import os
import secrets
import shutil
import socket
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InputError
from .protected import input_at

# A partial file is named for its machine and process, so that a later save can tell whether it was abandoned.
PARTIAL = f".phasorscope-{zlib.crc32(os.fsencode(socket.gethostname())):08x}"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` only if the block ends well."""
    with _draft_for(path) as (draft, partial, target):
        yield draft
        # In the window, the file may have been opened as an input meanwhile.
        _refuse_input(path)
        if draft != partial:
            _give_name(draft, partial)
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(target)


def require_writable(path: Path) -> None:
    """Refuse a file that `replacing` could not begin, before the work that it is to hold."""
    with _draft_for(path) as (draft, _, _):
        draft.write_bytes(b"\0")


def _refuse_input(path: Path) -> None:
    if source := input_at(path):
        other_name = "" if Path(source) == path.absolute() else f" ({source})"
        raise InputError(
            f"{path}: that is the input, or part of it{other_name}. Give the output another name."
        )


@contextmanager
def _draft_for(path: Path) -> Iterator[tuple[Path, Path, Path]]:
    """A new file, the hidden name from which it is moved into place, and the file that `path` leads to."""
    _refuse_input(path)
    target = Path(os.path.realpath(path))
    partial = target.parent / f"{PARTIAL}-{os.getpid()}-{secrets.token_hex(4)}.partial"
    try:
        if not target.parent.is_dir():
            raise OSError(errno.ENOENT, f"there is no folder {path.parent}")
        if target.is_dir():
            raise OSError(errno.EISDIR, "it is a folder")
        _require_unlocked(target)
        _remove_abandoned(target.parent)
        with _nameless_file(target.parent) as nameless:
            draft = nameless or partial
            draft.touch()
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield draft, partial, target
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def _require_unlocked(target: Path) -> None:
    """Windows replaces no file that a spreadsheet or a player holds open. Better to learn that before the work."""
    try:
        with suppress(FileNotFoundError):
            target.open("rb+", buffering=0).close()
    except PermissionError:
        raise OSError(errno.EACCES, "it is read-only, or open in another program") from None


@contextmanager
def _nameless_file(folder: Path) -> Iterator[Path | None]:
    """A file that vanishes with the process, however that ends. Only Linux has them, and not on every disk."""
    descriptor = None
    if sys.platform == "linux" and os.access("/proc/self/fd", os.X_OK):
        with suppress(OSError):
            descriptor = os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
    try:
        yield None if descriptor is None else Path(f"/proc/self/fd/{descriptor}")
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _give_name(nameless: Path, name: Path) -> None:
    try:
        # Python follows the link in /proc only if it is given a descriptor too, which then goes unused.
        os.link(nameless, name, src_dir_fd=int(nameless.name))
    except OSError:
        shutil.copy(nameless, name)


def _remove_abandoned(folder: Path) -> None:
    for partial in folder.glob(f"{PARTIAL}-*-*.partial"):
        import psutil

        with suppress(OSError, ValueError, OverflowError):
            if not psutil.pid_exists(int(partial.name.split("-")[2])):
                partial.unlink()
