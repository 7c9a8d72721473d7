"""Whether advice was written before its study's outcomes were seen, in words."""

from collections.abc import Sequence

from learners.definition.base import Statement

_NAMED = 5


def blindness(statements: Sequence[Statement]) -> str:
    """What a reader of cross-validated results must know of how this advice came about. Empty without any."""
    blind = [entry for entry in statements if entry.blind]
    informed = [entry for entry in statements if entry.blind is False]
    unknown = [entry for entry in statements if entry.blind is None]

    def subject(some: Sequence[Statement]) -> str:
        return "all the advice was" if len(some) == len(statements) else _listed(some)

    sentences = []
    if blind:
        sentences.append(f"{subject(blind)} written blind, before any outcome of this study was shown.")
    if informed:
        sentences.append(
            f"{subject(informed)} written or changed after outcomes were seen. "
            "That flatters cross-validation: only sealed or new cases test such advice fairly."
        )
    if unknown:
        whether = "the advice was" if len(unknown) == len(statements) else _listed(unknown)
        sentences.append(f"It is not recorded whether {whether} written before outcomes were seen.")
    return " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)


def _listed(some: Sequence[Statement]) -> str:
    """Their names, with "was" or "were"."""
    names = [f"“{entry.name}”" for entry in some[:_NAMED]]
    if len(some) > _NAMED:
        names.append(f"{len(some) - _NAMED} more")
    if len(names) == 1:
        return f"{names[0]} was"
    return f"{', '.join(names[:-1])} and {names[-1]} were"
