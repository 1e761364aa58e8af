"""An estimate as the call that makes it: a coefficient's name, its options and the labels."""

import warnings
from typing import Any

import coincide
from coincide._errors import UndefinedAgreementWarning
from coincide._estimate import Estimate
from coincide._ratings import Ratings
from coincide._stored.plain import reading
from coincide._summaries.storage import Holdings
from coincide._summaries.tally import Tally

VERSION = 1


def to_plain(estimate: Estimate) -> dict[str, Any]:
    contents, coefficient = estimate._contents, estimate._coefficient
    labels: Ratings | Tally = Ratings(contents)
    if contents.item_ids is None and contents.rater_ids is None:
        labels = Tally._of(Holdings(getattr(estimate, "_moments", contents), notes=contents.notes))
    return {
        "version": VERSION,
        "coefficient": coefficient.name,
        "options": dict(coefficient.options),
        "labels": labels,
    }


def from_plain(state: dict[str, Any]) -> Estimate:
    with (
        reading("estimate", state, VERSION),
        warnings.catch_warnings(action="ignore", category=UndefinedAgreementWarning),
    ):
        function = getattr(coincide, state["coefficient"])
        estimate: Estimate = function(state["labels"], **state["options"])
    return estimate
