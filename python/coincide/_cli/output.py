"""Output that is written whole or not at all, and never over an input."""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from coincide._errors import InputError
from coincide._files.formats.sources import DATA_FILE, STANDARD_INPUT
from coincide._table import cell_text

STANDARD_OUTPUT = "-"


def say(message: str, *more: str) -> None:
    """One line on standard error for each, whatever they hold."""
    with suppress(OSError):
        if sys.stderr is not None:
            print(*map(cell_text, (f"coincide: {message}", *more)), sep="\n", file=sys.stderr)


def check_targets(output: str | None, page: str | None, inputs: Sequence[str]) -> None:
    """Refuse before the work what could not, or must not, be written after it."""
    if page is not None and DATA_FILE.fullmatch(Path(page).name):
        raise InputError(f"--html takes the page to write, such as report.html, not {page!r}.")
    if page is not None and _real(page) == _real(STANDARD_OUTPUT if output is None else output):
        raise InputError("--html and --output must go to different places.")
    for name in (output, page):
        if name is None or name == STANDARD_OUTPUT:
            continue
        target = _real(name)
        with _writing(name):
            if target.is_dir() or not target.parent.is_dir():
                cause = "it is a folder" if target.is_dir() else "its folder does not exist"
                raise InputError(f"Cannot write {name!r}: {cause}.")
            if target.is_file() and any(_is_input(target, each) for each in inputs):
                raise InputError(f"{name!r} is an input, and is never replaced. Name another file.")
            if not _is_stream(name) and not os.access(
                target if target.exists() else target.parent, os.W_OK
            ):
                raise InputError(f"Cannot write {name!r}: permission denied.")


def _real(name: str) -> Path:
    return Path(os.path.realpath(name))


def _is_input(target: Path, name: str) -> bool:
    if name != STANDARD_INPUT:
        return target.samefile(name)
    try:
        return os.path.samestat(target.stat(), os.fstat(sys.stdin.fileno()))
    except io.UnsupportedOperation:
        return False


def _is_stream(name: str) -> bool:
    """A pipe or a device, which is written to rather than replaced."""
    return name.startswith(("/dev/std", "/dev/fd/")) or (
        Path(name).exists() and not Path(name).is_file()
    )


@contextmanager
def _writing(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has all it wants, as with `| head`
        pass
    except OSError as error:
        place = "standard output" if name == STANDARD_OUTPUT else repr(name)
        raise InputError(f"Cannot write {place}: {error.strerror or error}.") from None


@contextmanager
def _standard_output() -> Iterator[None]:
    if sys.stdout is None:
        raise InputError("Cannot write standard output: it is closed.")
    try:
        yield
        sys.stdout.flush()
    except OSError:
        # Python flushes once more as it exits, which would fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


@contextmanager
def draft_of(name: str | None) -> Iterator[Path]:
    """A path to write to. It becomes the output if the block succeeds."""
    name = STANDARD_OUTPUT if name is None else name
    streamed = name == STANDARD_OUTPUT or _is_stream(name)
    target = _real(name)
    beside = None if streamed else target.parent  # only a move within a file system is atomic
    with _writing(name), tempfile.TemporaryDirectory(prefix=".coincide-", dir=beside) as folder:
        draft = Path(folder, "draft")
        yield draft
        if name == STANDARD_OUTPUT:
            with _standard_output(), draft.open("rb") as source:
                shutil.copyfileobj(source, sys.stdout.buffer)
        elif streamed:
            with draft.open("rb") as source, Path(name).open("ab") as stream:
                shutil.copyfileobj(source, stream)
        else:
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def write_text(text: str, name: str | None) -> None:
    if name is not None and name != STANDARD_OUTPUT:
        with draft_of(name) as draft:
            draft.write_text(text, encoding="utf-8")
        return
    with _writing(STANDARD_OUTPUT), _standard_output():
        encoding = sys.stdout.encoding or "utf-8"
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
