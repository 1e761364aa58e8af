"""The command's flags. Each is a keyword of the Python function, with dashes."""

import argparse
import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from coincide._core import __version__
from coincide._data.distances import WEIGHTS
from coincide._data.scale import LEVELS
from coincide._files.options import CHOICES
from coincide._reporting.settings import SHOWN_ORDER
from coincide._table import cell_text


class _Once(argparse.Action):
    """argparse's own action keeps the last of a repeated flag without a word."""

    def __call__(self, parser: Any, namespace: Any, value: Any, flag: Any = None) -> None:
        if repr(getattr(namespace, self.dest, value)) != repr(value):  # as nan != nan
            parser.error(f"{flag} takes one value, and was given twice")
        setattr(namespace, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, argument_default=argparse.SUPPRESS, **options)
        self.register("action", None, _Once)
        # As in Python 3.14, so that "--categories -1,0,1" is not taken for two flags.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {cell_text(message)}\nSee '{self.prog} --help'.\n")


def _list(text: str) -> list[str]:
    """Values between commas, quoted as in a CSV file if they hold one."""
    try:
        return next(csv.reader([text], skipinitialspace=True), None) or [""]
    except csv.Error:
        raise argparse.ArgumentTypeError("expected values between commas, on one line") from None


def _numbers(text: str) -> list[float]:
    return [float(each) for each in _list(text)]


def _pair(text: str) -> tuple[str, str]:
    left, sign, right = text.partition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"{text!r} has no '='")
    return left, right


def _window(text: str) -> str | float:
    try:
        return float(text)
    except ValueError:
        return text


_LIST: dict[str, Any] = {"action": "extend", "type": _list, "metavar": "A,B"}
_SWITCH: dict[str, Any] = {"action": "store_true"}


def _reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="CSV, JSON, Parquet, a workbook, SPSS or Stata; a folder, a glob, or - for a pipe",
    )
    add = parser.add_argument_group(
        "columns", "A flag settles what the file leaves open; '' means no such column."
    ).add_argument
    add("--item", **_LIST, help="what was labelled: one column or several")
    add("--rater", metavar="COLUMN", help="who labelled it")
    add("--label", **_LIST, help="the label, or a column for each of several questions")
    add("--question", metavar="COLUMN", help="what was asked, if a row holds one of several")
    add("--gold", action="append", metavar="COLUMN", help="the known answer; or QUESTION=COLUMN")
    add("--time", metavar="COLUMN", help="when the label was given")
    add("--cluster", metavar="COLUMN", help="items that are resampled together")
    add("--by", metavar="COLUMN", help="a batch or other group; chance is taken within each")
    add("--layout", choices=CHOICES["layout"])
    add("--rater-columns", **_LIST, help="the raters of a wide file, or of blocks")
    add("--responses", **_LIST, help="the two columns that a preference is between")
    add("--count", metavar="COLUMN", help="how many times each row occurs")
    add("--unnest", **_LIST, help="columns of lists, with an entry for each rater")

    add = parser.add_argument_group("rows and labels").add_argument
    add("--where", action="append", type=_pair, metavar="COLUMN=A,B", help="keep only these rows")
    add("--duplicates", choices=CHOICES["duplicates"], help="if a rater gave an item two labels")
    add("--keep-excluded", **_SWITCH, help="keep rejected, cancelled and ignored rows")
    add(
        "--categories",
        action="append",
        metavar="A,B",
        help="the full scale, in order; or QUESTION=A,B",
    )
    add("--missing", **_LIST, help="values that mean no label")
    add("--recode", action="append", type=_pair, metavar="OLD=NEW", help="rename a label")
    add("--separator", metavar="TEXT", help="what divides several labels in a cell")
    add("--as-set", **_SWITCH, help="ticks in columns or lists, or a rater's rows, are one set")
    add("--ignore-case", **_SWITCH, help="merge labels that differ only in case")
    add("--labels-as", choices=CHOICES["labels_as"])
    add("--decimal", choices=CHOICES["decimal"], metavar="MARK", help="'.' or ','")
    add("--date-order", choices=CHOICES["date_order"])

    add = parser.add_argument_group("file format").add_argument
    add("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    add("--delimiter", metavar="CHARACTER", help="or 'tab'")
    add("--no-quotes", **_SWITCH, help="take quotation marks as text")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is one")
    add("--sheet", metavar="NAME", help="of a workbook")


def _comparing(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--level",
        action="extend",
        type=_list,
        help=f"{', '.join(LEVELS)}; default nominal; or QUESTION=LEVEL",
    )
    add("--pool", **_SWITCH, help="take chance over all the groups of --by")
    add("--period", type=float, metavar="N", help="the cycle of the circular level")


def _showing(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", **_SWITCH, help="write JSON in place of text")
    add("--html", metavar="PATH", help="also write a self-contained page")
    add("-o", "--output", metavar="PATH", help="write the text or JSON here")


def _report(parser: argparse.ArgumentParser) -> None:
    _showing(parser)
    _comparing(parser)
    add = parser.add_argument
    add("--endpoints", type=_numbers, metavar="LOW,HIGH", help="the poles of the polar level")
    add("--judges", **_LIST, help="raters, such as models, to compare with the others")
    add("--keep-controls", **_SWITCH, help="keep items with gold in the headline")
    add(
        "--fail-under",
        type=float,
        metavar="X",
        help="exit with 1 unless the interval starts at X or above, in every group too",
    )
    add(
        "--coefficient",
        choices=SHOWN_ORDER,
        metavar="NAME",
        help="for --fail-under and --by; default krippendorff_alpha",
    )
    add("--also", **_LIST, help=f"more coefficients, of {', '.join(SHOWN_ORDER)}")
    add("--weights", choices=WEIGHTS, metavar="NAME", help=f"for the kappas: {', '.join(WEIGHTS)}")
    add("--icc-form", metavar="FORM", help="such as A,1 (the default) or C,k")
    add("--confidence-level", type=float, metavar="X", help="default 0.95")
    add("--bootstrap", type=int, metavar="N", help="take the intervals from N resamples")
    add("--seed", type=int, metavar="N", help="of the resamples; default 0")
    add("--window", type=_window, metavar="SPAN", help="for drift, such as 7d")
    add("--memory-limit", metavar="SIZE", help="for Parquet, such as 2GB")


def _table(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-o",
        "--output",
        metavar="PATH",
        help="a .csv, .tsv or .parquet file; default: CSV on standard output",
    )
    add("--judges", **_LIST, help="raters, such as models, to leave out")


def _statistics(parser: argparse.ArgumentParser) -> None:
    _table(parser)
    _comparing(parser)


def _consensus(parser: argparse.ArgumentParser) -> None:
    _table(parser)
    add = parser.add_argument
    add("--min-votes", type=int, metavar="N", help="the votes that the winning label needs")
    add("--min-share", type=float, metavar="X", help="its least share of the item's labels")


def parse(arguments: Sequence[str] | None) -> tuple[str, dict[str, Any]]:
    """The command's name, and the options that were given."""
    parser = _Parser(
        prog="coincide",
        description="How far raters agree.",
        epilog="Exit status: 0, 1 for a failed --fail-under, 2 for bad input.",
    )
    parser.add_argument("--version", action="version", version=f"coincide {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose, own_flags in (
        ("report", "agreement with intervals, and what holds it down", _report),
        ("raters", "a row for each rater", _statistics),
        ("items", "a row for each item", _statistics),
        ("consensus", "each item's majority label", _consensus),
    ):
        usage = "%(prog)s FILE [FILE ...] [options]"
        command = commands.add_parser(name, help=purpose, description=purpose, usage=usage)
        own_flags(command)
        _reading(command)
    show = commands.add_parser("show", help="open a report that was saved with --json")
    show.add_argument("files", nargs=1, metavar="FILE")
    _showing(show)

    options = vars(parser.parse_args(arguments))
    try:
        _gather(options)
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))
    return options.pop("command"), options


def _gather(options: dict[str, Any]) -> None:
    """Repeated flags -> the values of the keywords."""
    if "recode" in options:
        options["recode"] = _by_key("--recode", options["recode"])
    several = "question" in options or len(options.get("label", ())) > 1
    if len(options.get("label", ())) == 1:
        [options["label"]] = options["label"]
    if texts := options.pop("level", None):
        levels = _by_key("--level", (text.rpartition("=")[::2] for text in texts))
        options |= {"level": levels.pop("")} if "" in levels else {}
        options |= {"levels": levels} if levels else {}
    if texts := options.get("gold"):
        by_question = several and all("=" in text for text in texts)
        golds = _by_key("--gold", (_pair(text) if by_question else ("", text) for text in texts))
        options["gold"] = golds if by_question else golds[""]
    if texts := options.get("categories"):
        if several and any("=" in text.partition(",")[0] for text in texts):
            options["categories"] = _gathered(map(_pair, texts))
        else:
            options["categories"] = [value for text in texts for value in _list(text)]
    if "where" in options:
        options["where"] = _gathered(options["where"])


def _by_key(flag: str, pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    values: dict[str, str] = {}
    for key, value in pairs:
        if values.setdefault(key, value) != value:
            raise argparse.ArgumentTypeError(
                f"{flag} was given both {values[key]!r} and {value!r}" + f" for {key!r}" * bool(key)
            )
    return values


def _gathered(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {}
    for key, text in pairs:
        lists.setdefault(key, []).extend(_list(text))
    return lists
