"""Whether a report passes a threshold."""

from coincide._reporting.plain import Json


def gate(document: Json, name: str, threshold: float) -> Json:
    """The lower end must reach the threshold in the headline and in every group.

    An undefined value fails.
    """

    def passes(row: Json) -> bool:
        return row["value"] is not None and row["low"] is not None and row["low"] >= threshold

    headline = document["coefficients"][name]
    groups = document["groups"]["rows"] if document["groups"] else []
    failed = [row["group"] for row in groups if not passes(row)]
    return {
        "coefficient": name,
        "threshold": threshold,
        "low": headline["low"],
        "failed_groups": failed,
        "passed": passes(headline) and not failed,
    }


def study_gate(questions: Json) -> Json | None:
    """Every question must pass."""
    gates = {question: report["gate"] for question, report in questions.items()}
    if (first := next(iter(gates.values()))) is None:
        return None
    failed = [question for question, own in gates.items() if not own["passed"]]
    return {
        "coefficient": first["coefficient"],
        "threshold": first["threshold"],
        "failed_questions": failed,
        "passed": not failed,
    }
