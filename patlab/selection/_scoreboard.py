"""The bookkeeping that all subset searches share: each score once, and the best of each size."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import NamedTuple, TypeAlias

from joblib import Parallel, delayed, effective_n_jobs
from tqdm import tqdm

from patlab._core.history import Recorder
from patlab._core.validation import check_integer

Subset: TypeAlias = tuple[int, ...]  # column numbers, in rising order
Score: TypeAlias = Callable[[Subset], float]

QUIET_SECONDS = 5.0  # a search that ends sooner shows no progress bar
BATCH_SIZE = 32  # the most subsets that a worker is sent at once


class Scored(NamedTuple):
    """A subset and its score."""

    subset: Subset
    score: float


@dataclass(frozen=True)
class SearchResult:
    """What a subset search found.

    Attributes
    ----------
    subset, score
        The best subset of the wanted size, or of any size if none was named. Of equally good
        subsets it is the smallest, and then the one that was scored first.
    best_by_size : dict from size to (subset, score)
        The best of each size among all that were scored.
    history : list of (subset, score)
        The current subset after each step; at most 500 steps, evenly spaced.
    n_evaluations : int
        The number of calls of the score function, which were all for different subsets.
    """

    subset: Subset
    score: float
    best_by_size: dict[int, Scored] = field(repr=False)
    history: list[Scored] = field(repr=False)
    n_evaluations: int


class Scoreboard:
    """A score function with a cache."""

    def __init__(
        self, score: Score, n_features: int, size: int | None, n_jobs: int | None, progress: bool
    ) -> None:
        check_sizes(n_features, size)
        check_jobs(n_jobs)
        self.best_by_size: dict[int, Scored] = {}
        self.n_features = n_features
        self._score, self._size, self._n_jobs = score, size, n_jobs
        self._known: dict[Subset, float] = {}
        self._count = 0
        self._path: Recorder[Scored] = Recorder()
        self.bar = tqdm(unit=" subsets", delay=QUIET_SECONDS, leave=False, disable=not progress)

    def scores(self, subsets: Sequence[Subset]) -> list[float]:
        """The score of each subset, from the cache where possible."""
        new = [subset for subset in dict.fromkeys(subsets) if subset not in self._known]
        self._known.update(self.evaluate(new))
        return [self._known[subset] for subset in subsets]

    def best_of(self, subsets: Sequence[Subset]) -> Scored:
        """The subset that scores highest; of equal ones, the first."""
        scores = self.scores(subsets)
        return Scored(subsets[scores.index(max(scores))], max(scores))

    def evaluate(self, subsets: Sequence[Subset]) -> list[Scored]:
        """Score subsets that have not been seen before, and update the records."""
        found = []
        for subset, value in zip(subsets, self._call(subsets)):
            if math.isnan(value):
                raise ValueError(f"The score of the subset {subset} is NaN.")
            found.append(scored := Scored(subset, float(value)))
            if value > self.best_by_size.setdefault(len(subset), scored).score:
                self.best_by_size[len(subset)] = scored
            self._count += 1
            self.bar.update()
        return found

    def visit(self, scored: Scored) -> Subset:
        """Note that the search has moved to this subset, and return it."""
        self._path.add(scored)
        return scored.subset

    @property
    def leader(self) -> Scored:
        """The best subset so far; of equal ones, the smallest."""
        return max(self.best_by_size.values(), key=lambda best: (best.score, -len(best.subset)))

    def result(self) -> SearchResult:
        """End the search, and sum it up."""
        self.bar.close()
        best = self.leader if self._size is None else self.best_by_size[self._size]
        by_size = dict(sorted(self.best_by_size.items()))
        return SearchResult(*best, by_size, self._path.steps, self._count)

    def _call(self, subsets: Sequence[Subset]) -> Iterable[float]:
        """Scores come back in the order asked, so the number of workers decides no tie."""
        workers = effective_n_jobs(self._n_jobs) if len(subsets) > 1 else 1
        if workers == 1:
            yield from map(self._score, subsets)
            return
        # joblib's own batches, returned as a generator, can hang on a Dask cluster.
        size = min(BATCH_SIZE, math.ceil(len(subsets) / workers))
        tasks = [subsets[i : i + size] for i in range(0, len(subsets), size)]
        with Parallel(self._n_jobs) as parallel:
            for i in range(0, len(tasks), workers):  # in rounds, so that the bar moves
                jobs = (delayed(_score_each)(self._score, task) for task in tasks[i : i + workers])
                for scores in parallel(jobs):
                    yield from scores


def check_sizes(n_features: int, size: int | None) -> None:
    """Require at least one feature, and a size that is either open or possible."""
    check_integer("n_features", n_features)
    check_integer("size", size, high=n_features, optional=True)


def check_jobs(n_jobs: int | None) -> None:
    """Require a number of workers that joblib understands."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be a number of workers, or -1 for all, not {n_jobs!r}.")


def _score_each(score: Score, subsets: Sequence[Subset]) -> list[float]:
    return [score(subset) for subset in subsets]
