"""The one vocabulary: the words by which people name their columns, variables and files, and what each means.

A name is only evidence. It proposes a role, which the user sees and can change.
"""

import re
from functools import lru_cache

from kde_core.units import split_unit
from kde_core.vocabulary.words import NUMBERING, WORDS, Meaning as Meaning

_SPELLINGS = {
    meaning: frozenset(word + plural for word in words.replace("-", "").split() for plural in ("", "s")[: len(word)])
    for meaning, words in WORDS.items()
}
_LONGEST_PHRASE = 4  # Words, as in “distance from probe tip”.
_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\d_A-Z]+|[A-Z]|\d+|[#№]|°(?![CF])")


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a name in lower case, however they are joined.

    >>> words_of("sStim.OnTime_ms"), words_of("TCECen2")
    (('s', 'stim', 'on', 'time', 'ms'), ('tce', 'cen', '2'))
    """
    return tuple(word.casefold() for word in _WORD.findall(name[:200]))


def stem_of(name: str) -> tuple[str, ...]:
    """The words of a name without its numbers and single letters, which only tell it from its like.

    >>> stem_of("Group A"), stem_of("group_2")
    (('group',), ('group',))
    """
    return tuple(word for word in words_of(name) if len(word) > 1 and not word.isdigit())


@lru_cache(maxsize=4096)
def _phrases(name: str) -> frozenset[str]:
    """Each run of a few neighbouring words, written as one."""
    words = words_of(name)
    starts, lengths = range(len(words)), range(1, _LONGEST_PHRASE + 1)
    return frozenset("".join(words[start : start + length]) for start in starts for length in lengths)


def mentions(name: str, *meanings: Meaning) -> bool:
    """Whether a word with one of the meanings stands anywhere in the name.

    >>> mentions("stimOn_times", "onset"), mentions("decision_time", "onset")
    (True, False)
    """
    return any(not _SPELLINGS[meaning].isdisjoint(_phrases(name)) for meaning in meanings)


def is_called(name: str, *meanings: Meaning) -> bool:
    """Whether the whole name, but for its unit and a word such as “number”, has one of the meanings.

    >>> is_called("Trial No.", "trial"), is_called("trial length", "trial")
    (True, False)
    """
    words = words_of(split_unit(name)[0])
    spellings = {"".join(words)}
    if words and words[-1] in NUMBERING:
        spellings.add("".join(words[:-1]))
    return any(not _SPELLINGS[meaning].isdisjoint(spellings) for meaning in meanings)


def ends_in(name: str, *meanings: Meaning) -> bool:
    """Whether the last words before the unit have one of the meanings. They say what the thing is.

    >>> ends_in("stimulus onset (s)", "onset"), ends_in("onset age", "onset")
    (True, False)
    """
    return without_ending(name, *meanings) is not None


def without_ending(name: str, *meanings: Meaning) -> tuple[str, ...] | None:
    """The words before an ending with one of the meanings; None if the name has no such ending."""
    words = words_of(split_unit(name)[0])
    for start in range(max(len(words) - _LONGEST_PHRASE, 0), len(words)):
        if any("".join(words[start:]) in _SPELLINGS[meaning] for meaning in meanings):
            return words[:start]
    return None


def names_one(name: str, *meanings: Meaning) -> bool:
    """Whether the name is that of one among several, told apart by a number or a letter.

    >>> [names_one(name, "unit") for name in ("unit 3", "cell_a", "sig001a", "cell type")]
    [True, True, True, False]
    """
    first, *rest = words_of(split_unit(name)[0]) or [""]
    is_numbered = 0 < len(rest) <= 2 and all(word.isdigit() or len(word) == 1 for word in rest)
    return is_numbered and any(first in _SPELLINGS[meaning] for meaning in meanings)
