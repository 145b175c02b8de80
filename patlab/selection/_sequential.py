"""Sequential searches, which add or remove one feature at a time."""

from patlab._core.validation import check_integer
from patlab.selection._scoreboard import Score, Scoreboard, Scored, SearchResult, Subset


def best_addition(board: Scoreboard, subset: Subset) -> Scored:
    """The best of the subsets that have one feature more."""
    absent = sorted(set(range(board.n_features)) - set(subset))
    return board.best_of([tuple(sorted((*subset, j))) for j in absent])


def best_removal(board: Scoreboard, subset: Subset) -> Scored:
    """The best of the subsets that have one feature fewer."""
    return board.best_of([subset[:i] + subset[i + 1 :] for i in range(len(subset))])


def walk(board: Scoreboard, subset: Subset, size: int) -> Subset:
    """Take the best single step towards `size` features, until there are that many."""
    while len(subset) != size:
        step = best_addition if len(subset) < size else best_removal
        subset = board.visit(step(board, subset))
    return subset


def floating_step(board: Scoreboard, subset: Subset) -> Subset:
    """Add the best feature, then remove features while that beats the best of the smaller size."""
    subset = board.visit(best_addition(board, subset))
    while len(subset) > 2:
        record = board.best_by_size[len(subset) - 1].score
        smaller = best_removal(board, subset)
        if smaller.score <= record:  # a tie is no record, or the search could go round for ever
            break
        subset = board.visit(smaller)
    return subset


def forward_search(
    score: Score,
    n_features: int,
    size: int | None = None,
    *,
    patience: int = 1,
    n_jobs: int | None = None,
    progress: bool = True,
) -> SearchResult:
    """Start with no features, and keep adding the one that gives the highest score.

    Parameters
    ----------
    score : function of a sorted tuple of column numbers
        Higher is better. It is never asked about the empty subset, nor twice about any other.
    n_features : int
        n: the columns are 0, ..., n - 1.
    size : int, optional
        The number of features wanted. By default the search finds it.
    patience : int
        With no `size`, stop after going this many features past the best subset so far. With
        1, that is as soon as a step fails to raise the score.
    n_jobs : int, optional
        The number of joblib workers that score a step's candidates, or -1 for all. It does not
        affect the result. `joblib.parallel_config` chooses the backend.
    progress : bool
        Show a progress bar if the search lasts more than five seconds.

    Returns
    -------
    SearchResult
        With `subset`, `score`, `best_by_size`, `history` and `n_evaluations`.

    Examples
    --------
    >>> worth = [1, -2, 5, 3]
    >>> forward_search(lambda subset: sum(worth[j] for j in subset), 4)
    SearchResult(subset=(0, 2, 3), score=9.0, n_evaluations=10)
    """
    check_integer("patience", patience)
    board = Scoreboard(score, n_features, size, n_jobs, progress)
    subset: Subset = ()
    while len(subset) < (size or n_features):
        subset = board.visit(best_addition(board, subset))
        if size is None and len(subset) - len(board.leader.subset) >= patience:
            break
    return board.result()


def backward_search(
    score: Score,
    n_features: int,
    size: int | None = None,
    *,
    patience: int = 1,
    n_jobs: int | None = None,
    progress: bool = True,
) -> SearchResult:
    """Start with all features, and keep removing the one that is missed least.

    The arguments and the result are those of `forward_search`. With no `size` and a patience
    of 1, it stops when every removal lowers the score.

    Examples
    --------
    >>> worth = [1, -2, 5, 3]
    >>> backward_search(lambda subset: sum(worth[j] for j in subset), 4, size=2)
    SearchResult(subset=(2, 3), score=8.0, n_evaluations=8)
    """
    check_integer("patience", patience)
    board = Scoreboard(score, n_features, size, n_jobs, progress)
    subset = board.visit(board.best_of([tuple(range(n_features))]))
    while len(subset) > (size or 1):
        subset = board.visit(best_removal(board, subset))
        if size is None and len(board.leader.subset) - len(subset) >= patience:
            break
    return board.result()


def floating_search(
    score: Score,
    n_features: int,
    size: int | None = None,
    *,
    patience: int = 2,
    n_jobs: int | None = None,
    progress: bool = True,
) -> SearchResult:
    """Search forwards, but step back whenever that beats the best subset of the smaller size.

    This is the forward floating search of Pudil, Novovičová and Kittler. It also tries to step
    back on reaching `size`. Each step back improves the best score of some size, so it must end.
    The arguments and the result are those of `forward_search`.

    Examples
    --------
    Feature 0 is the best alone, but 1 and 2 work together:

    >>> table = {(0,): 5, (0, 1): 6, (1, 2): 9, (0, 1, 2): 10, (1, 2, 3): 12}
    >>> def score(subset):
    ...     return table.get(subset, 1)
    >>> forward_search(score, 4, size=3).subset, floating_search(score, 4, size=3).subset
    ((0, 1, 2), (1, 2, 3))
    """
    check_integer("patience", patience)
    board = Scoreboard(score, n_features, size, n_jobs, progress)
    subset: Subset = ()
    while len(subset) < (size or n_features):
        subset = floating_step(board, subset)
        if size is None and len(subset) - len(board.leader.subset) >= patience:
            break
    return board.result()


def plus_l_minus_r_search(
    score: Score,
    n_features: int,
    size: int | None = None,
    *,
    plus: int = 2,
    minus: int = 1,
    patience: int = 1,
    n_jobs: int | None = None,
    progress: bool = True,
) -> SearchResult:
    """Stearns's plus-l-take-away-r: rounds of l best additions and r best removals.

    The other arguments and the result are those of `forward_search`.

    Parameters
    ----------
    plus, minus : int
        l and r, which must differ. If l > r the search starts empty and each round adds first;
        otherwise it starts full and removes first. The last round is cut to end on `size`.

    Examples
    --------
    >>> result = plus_l_minus_r_search(sum, 5, size=2)
    >>> [step.subset for step in result.history]
    [(4,), (3, 4), (4,), (3, 4), (2, 3, 4), (3, 4)]
    """
    check_integer("plus", plus, low=0)
    check_integer("minus", minus, low=0)
    check_integer("patience", patience)
    if plus == minus:
        raise ValueError(f"plus and minus are both {plus}, so the size would never change.")
    board = Scoreboard(score, n_features, size, n_jobs, progress)
    growing, gain = plus > minus, plus - minus
    subset = () if growing else board.visit(board.best_of([tuple(range(n_features))]))
    last = size or (n_features if growing else 1)
    while len(subset) != last:
        goal = min(len(subset) + gain, last) if growing else max(len(subset) + gain, last)
        turn = min(goal + minus, n_features) if growing else max(goal - plus, 1)
        subset = walk(board, walk(board, subset, turn), goal)
        past_the_best = (goal - len(board.leader.subset)) * (1 if growing else -1)
        if size is None and past_the_best >= patience:
            break
    return board.result()
