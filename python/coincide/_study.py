"""Several questions about the same items."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Literal, NoReturn

from coincide._data.build import Rules, build, check_ids, check_whole, columns_of, roles_of
from coincide._data.questions import (
    at_level,
    check_questions,
    of_question,
    split_questions,
    with_numbers_restored,
)
from coincide._data.scale import Level, as_values
from coincide._errors import InputError, about, listing, public
from coincide._ratings import Ratings


@public
class Study(Mapping[Any, Ratings]):
    """The `Ratings` of each question by its name, each with its own labels, level and gold.

    Build one with `from_long` or `read_study`, or from a dict of `Ratings`. `by_question`,
    `rater_stats` and `report` take it whole.
    """

    def __init__(self, questions: Mapping[Any, Ratings]) -> None:
        if not isinstance(questions, Mapping) or not all(
            isinstance(r, Ratings) for r in questions.values()
        ):
            raise TypeError("build a Study with Study.from_long, or from a dict of Ratings")
        if not questions or None in questions:
            raise InputError("a study needs at least one question, and a name for each")
        self._questions: dict[Any, Ratings] = dict(questions)

    @classmethod
    def from_long(
        cls,
        data: Any,
        *,
        item: Hashable | Sequence[Hashable] = "item",
        rater: Hashable | None = "rater",
        labels: Sequence[Hashable] | None = None,
        question: Hashable | None = None,
        label: Hashable | None = None,
        levels: Mapping[Any, Level] | Level = None,
        categories: Mapping[Any, Sequence[Any]] | Sequence[Any] | None = None,
        missing: Any = None,
        gold: Mapping[Any, Hashable] | Hashable | None = None,
        duplicates: Literal["error", "first", "last"] = "error",
        cluster: Hashable | None = None,
        by: Hashable | None = None,
        time: Hashable | None = None,
    ) -> "Study":
        """Read label columns side by side, or one row a label with a column for the question.

        Parameters
        ----------
        data : pandas, polars, pyarrow or DuckDB table, Hugging Face Dataset, or dict of columns
        labels : list of column names
            One for each question, which takes its name.
        question, label : column name
            In place of `labels`: what was asked, and the answer (by default "label"). Answers that
            are all numbers written as text are read as numbers, unless `categories` lists text.
        levels, categories, missing : dict by question, or one value for all
            A level is the default of `krippendorff_alpha` and the diagnostics on that question.
        gold : column name, or with `labels` a dict of them by question
        item, rater, duplicates, cluster, by, time
            As in `Ratings.from_long`.

        Examples
        --------
        >>> rows = {"item": [1, 1], "rater": ["a", "b"], "spam": ["no", "no"], "stars": [4, 5]}
        >>> study = Study.from_long(rows, labels=["spam", "stars"], levels={"stars": "ordinal"})
        >>> study.questions, study["stars"].categories, study["stars"].level
        (('spam', 'stars'), (4, 5), 'ordinal')
        """
        own = _label_roles(labels, question, label, gold)
        roles = roles_of(item, **own, rater=rater, cluster=cluster, by=by, time=time)
        columns = columns_of(data, roles)
        if question is not None:  # here, where a row's number still means something
            check_ids(columns, roles, columns["label"])
        questions = {}
        for name, cells, names in split_questions(columns, roles):
            rules = Rules(duplicates, of_question(categories, name), of_question(missing, name))
            with about(name):
                if question is not None:
                    check_whole(cells, names)
                    cells = with_numbers_restored(cells, rules)
                questions[name] = Ratings(
                    at_level(build(cells, names, rules), of_question(levels, name))
                )
        check_questions(questions, levels=levels, categories=categories, missing=missing)
        return cls(questions)

    @property
    def questions(self) -> tuple[Any, ...]:
        """The names, in the order of the data."""
        return tuple(self._questions)

    def __getitem__(self, question: Any) -> Ratings:
        if question not in self._questions:
            raise KeyError(f"no question {question!r}; the questions are {listing(self, 30)}")
        return self._questions[question]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._questions)

    def __len__(self) -> int:
        return len(self._questions)

    def drop(self, *, raters: Any) -> "Study":
        """Leave out every label from these raters, whichever questions they answered."""
        names = as_values(raters)
        present = {question: set(ratings.raters) for question, ratings in self.items()}
        if unknown := [name for name in names if not any(name in own for own in present.values())]:
            raise InputError(f"unknown raters {listing(unknown)}; no question has them")
        return Study({q: r.drop(raters=present[q].intersection(names)) for q, r in self.items()})

    @property
    def _contents(self) -> NoReturn:
        raise InputError(
            f"this takes one question, and a study has {listing(self)}; pick one, as in "
            f"study[{self.questions[0]!r}], or use by_question"
        )

    def __repr__(self) -> str:
        n_labels = sum(ratings.n_labels for ratings in self.values())
        return f"Study({len(self):,} questions, {n_labels:,} labels: {listing(self)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Study, (self._questions,)


def _label_roles(
    labels: Any, question: Hashable, label: Hashable, gold: Any
) -> dict[str, Hashable]:
    if labels is None and question is not None and not isinstance(gold, Mapping):
        return {"question": question, "label": "label" if label is None else label, "gold": gold}
    names = [] if labels is None else as_values(labels)
    if not names or question is not None or label is not None:
        raise InputError(
            "pass either labels=[...], with a column for each question, or question= and label= "
            "(and at most one column as gold=)"
        )
    if gold is not None and not isinstance(gold, Mapping):
        raise InputError(f"say which question has the gold, as in gold={{{names[0]!r}: {gold!r}}}")
    check_questions(names, gold=gold)
    roles = {f"label{place}": name for place, name in enumerate(names)}
    return roles | {f"gold{place}": of_question(gold, name) for place, name in enumerate(names)}
