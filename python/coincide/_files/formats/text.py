"""Bytes to text, for files that may not be in UTF-8."""

from __future__ import annotations

import codecs
import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from coincide._errors import InputError, option

_BLOCK = 1 << 18


@dataclass(frozen=True)
class TextFile:
    """A file on disk, with the name that messages give it."""

    name: str
    path: Path
    encoding: str

    @classmethod
    def open(cls, name: str, path: Path, encoding: str | None, search: bool = False) -> TextFile:
        """Take the encoding from the first block or, with `search`, the first that is not ASCII."""
        if encoding is not None:
            try:
                "".encode(encoding)
                return cls(name, path, codecs.lookup(encoding).name)
            except LookupError:
                raise InputError(f"{encoding!r} is not a known {option('encoding')}.") from None
        import charset_normalizer

        with path.open("rb") as stream:
            blocks = iter(partial(stream.read, _BLOCK), b"")
            block = next((b for b in blocks if not search or b"\0" in b or not b.isascii()), b"")
        if len(block) == _BLOCK:  # do not end inside a character
            while not block[-2:].isascii() and len(block) > _BLOCK - 4096:
                block = block[:-2]
        is_wide = block[:2] in (b"\xff\xfe", b"\xfe\xff") or 8 * block.count(0) > len(block)
        candidates = ["utf_16", "utf_16_le", "utf_16_be"] if is_wide else ["utf_8", "cp1252"]
        match = charset_normalizer.from_bytes(
            block, cp_isolation=candidates, threshold=1.0, preemptive_behaviour=False
        ).best()
        if match is None:
            raise InputError(
                f"{name!r} is not text in UTF-8, UTF-16 or Windows-1252, nor Parquet or a "
                f"workbook, or it is truncated. For other text, pass {option('encoding')}."
            )
        return cls(name, path, codecs.lookup(match.encoding).name)

    @property
    def is_utf8(self) -> bool:
        return self.encoding in ("utf-8", "utf-8-sig")

    def head(self) -> str:
        """The first whole lines, about a block of them."""
        with self.text(errors="replace") as stream:
            return (stream.read(_BLOCK) + stream.readline(1 << 24)).lstrip("\ufeff")

    def lacks_final_line_end(self) -> bool:
        with self.path.open("rb") as stream:
            stream.seek(max(self.path.stat().st_size - 2, 0))
            return not stream.read().rstrip(b"\0").endswith((b"\n", b"\r"))

    def ends_in_long_line(self) -> bool:
        with self.path.open("rb") as stream:
            start = stream.seek(max(self.path.stat().st_size - _BLOCK, 0))
            tail = stream.read().rstrip().replace(b'""', b"")
        return start > 0 and (b"\n" not in tail or tail.count(b'"') == 1)

    def copy_as_utf8(
        self,
        target: Path,
        skip: int = 0,
        blank: str = " \t",
        longest: float = math.inf,
        mend: Callable[[str], str] = str,
    ) -> None:
        """Write UTF-8 with one kind of line end, emptying lines of nothing but `blank`."""
        blank_line = re.compile(f"\n[{re.escape(blank)}\x1a]+(?=\n|$)")
        line = skip + 1
        with self.text() as stream, target.open("w", encoding="utf-8", newline="") as copy:
            try:
                for _ in range(skip):
                    stream.readline()
                while block := stream.read(_BLOCK) + stream.readline():
                    copy.write(mend(blank_line.sub("\n", "\n" + block.lstrip("\ufeff"))[1:]))
                    line += block.count("\n")
                    if 4 * len(block) > longest and len(block.encode()) > longest:
                        raise InputError(
                            f"{self.name!r}: the row that ends before line {line} is longer than "
                            f"{longest / 2**20:g} MB. Remove the column that makes it so long."
                        )
            except UnicodeError as error:
                raise InputError(
                    f"{self.name!r} is truncated or is not {self.encoding} text, from line {line} "
                    f"on ({getattr(error, 'reason', error)}). Pass {option('encoding')}."
                ) from None

    def text(self, errors: str = "strict") -> io.TextIOWrapper:
        return io.TextIOWrapper(self.path.open("rb"), self.encoding, errors)
