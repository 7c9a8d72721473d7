"""Articles and plurals for a phrase that a user typed, such as "biopsy" or "admission to intensive care"."""

import re
from collections.abc import Sequence

# A vowel, unless it sounds as in "urine" or "one"; or an abbreviation spelt out from a vowel sound, as "MRI".
_TAKES_AN = re.compile(r"(?![Uu][a-z][aeiou]|[Ee]u|[Oo]ne\b|U[A-Z])[AEIOUaeiou]|[FHLMNRSX][A-Z-]")
_ARTICLE = re.compile(r"(?i)^(an?|the)\s+(?=\S)")
# What follows the noun in "admission to intensive care".
_COMPLEMENT = re.compile(r"(?=\s(?:to|of|for|in|with|under|by|at|on|from)\s)")
_PLURAL_ENDINGS = {
    re.compile("(?<=[^aeiou])y$"): "ies",
    re.compile("(?<=s)is$"): "es",
    re.compile("(?<=ss|us|sh|ch)$"): "es",
}


def with_article(phrase: str) -> str:
    if _ARTICLE.match(phrase) or plural(phrase) == phrase:
        return phrase
    return f"{'an' if _TAKES_AN.match(phrase) else 'a'} {phrase}"


def without_article(phrase: str) -> str:
    return _ARTICLE.sub("", phrase)


def plural(phrase: str) -> str:
    noun, *complement = _COMPLEMENT.split(without_article(phrase), maxsplit=1)
    return "".join([_plural_noun(noun), *complement])


def _plural_noun(noun: str) -> str:
    for ending, instead in _PLURAL_ENDINGS.items():
        if ending.search(noun):
            return ending.sub(instead, noun)
    return noun.removesuffix("s") + "s"


def listed(items: Sequence[str], word: str = "and") -> str:
    """
    >>> listed(["age", "sex", "weight"])
    'age, sex and weight'
    """
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)
