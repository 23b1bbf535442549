"""ZIP containers, within a size limit."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from hotter_rerank.sources.protocol import UnreadableError, naming

MAX_ARCHIVE_BYTES = 1024 * 2**20  # all members, unpacked
MAX_MARKUP_BYTES = 128 * 2**20  # the members that we parse


@contextmanager
def open_archive(path: Path) -> Iterator[ZipFile]:
    """Open an EPUB or XLSX file. zipfile never unpacks more than the sizes that are checked here."""
    try:
        with naming(path), ZipFile(path) as archive:
            _check(archive, path)
            yield archive
    except (BadZipFile, EOFError, NotImplementedError, UnicodeDecodeError, zlib.error) as error:
        raise UnreadableError(path, f"is broken or protected by a password ({error})") from error


def check_markup_size(archive: ZipFile, names: Iterable[str], path: Path) -> None:
    if sum(archive.getinfo(name).file_size for name in names) > MAX_MARKUP_BYTES:
        raise UnreadableError(path, f"unpacks to more text than the limit of {MAX_MARKUP_BYTES >> 20} MiB")


def _check(archive: ZipFile, path: Path) -> None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
        raise UnreadableError(path, f"unpacks to more than the limit of {MAX_ARCHIVE_BYTES >> 20} MiB")
    if any(member.flag_bits & 1 for member in members):
        raise UnreadableError(path, "is encrypted; save a copy without the password")
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise UnreadableError(path, "is packed with a method that its format does not allow")
