"""Whether two classifiers that were tested on the same patterns really differ (McNemar's test)."""

from typing import NamedTuple

from scipy.special import betainc

from patlab._core.types import Data
from patlab.evaluation._inputs import label_pair


class McNemar(NamedTuple):
    only_first_right: int
    only_second_right: int
    p_value: float


def two_sided_p_value(heads: int, tails: int) -> float:
    """The probability that tosses of a fair coin split this unevenly or more so, either way."""
    fewer, more = sorted((heads, tails))
    if more - fewer <= 1:  # no split of so many tosses is more even
        return 1.0
    return float(2 * betainc(more, fewer + 1, 0.5))  # twice the binomial's lower tail


def mcnemar(y: Data, first: Data, second: Data) -> McNemar:
    """McNemar's exact test of whether two fitted classifiers have the same error rate.

    Say that only the first is right on b patterns, and only the second on c. If they are equally
    good, each of those patterns is a fair coin toss, so

        p = min(1, 2 · Σ C(b + c, i) / 2^(b + c)), summed over i from 0 to min(b, c).

    The patterns must be independent, and neither classifier may have been fitted or chosen on
    them. The test says nothing of what another training set would have given.

    Parameters
    ----------
    y, first, second : arrays of shape (m,)
        The true labels, and each classifier's predictions. There may be any number of classes.

    Returns
    -------
    only_first_right, only_second_right, p_value
        b, c and the two-sided p, as a named tuple.

    Examples
    --------
    >>> b, c, p = mcnemar(list("aaabbbcc"), list("aaabbbca"), list("abbaaaca"))
    >>> b, c, round(p, 4)
    (5, 0, 0.0625)
    """
    y, first = label_pair(y, first)
    y, second = label_pair(y, second)
    b = int(((first == y) & (second != y)).sum())
    c = int(((first != y) & (second == y)).sum())
    return McNemar(b, c, two_sided_p_value(b, c))
