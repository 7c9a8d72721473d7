"""The one order in which a transaction locks rows, so that no two wait for each other.

First comes a source, if one is changed; then the study; and only then its jobs and its other rows.
Actions begin so in `permissions.begin_change`, and jobs in `Attempt.finishing`.
"""

from django.db.models import Model


def lock(row: Model) -> None:
    """Make other changes to a study or a source wait for this transaction, and read it afresh."""
    row.refresh_from_db(from_queryset=type(row)._base_manager.select_for_update(no_key=True))
