"""Random inputs may be refused, but a test of them must fail if too many are."""

from kde_core import InputError


def share_accepted(attempt, cases):
    """The share of the cases for which `attempt` raises no InputError. Any other error names its case."""
    accepted = []
    for case in cases:
        try:
            attempt(case)
            accepted.append(True)
        except InputError:
            accepted.append(False)
        except Exception as error:
            error.add_note(f"The case was {case!r}.")
            raise
    return sum(accepted) / len(accepted)
