"""What is known about each of the ten tasks before any file is opened."""

from dataclasses import dataclass

SPLITS = ("train", "valid")
NIPS = "NIPS 2003 feature selection challenge"
WCCI = "WCCI 2006 performance prediction challenge"


@dataclass(frozen=True)
class Task:
    """One task. `rows` and `sums` (of all values) are for the train and the valid split."""

    name: str
    challenge: str
    domain: str
    form: str  # "dense", "sparse" or "binary"
    width: int
    rows: tuple[int, int]
    sums: tuple[int, int] | None = None
    uci: int | None = None
    openml: int | None = None
    thanks: str = ""

    def file(self, split: str, kind: str) -> str:
        return f"{self.name.lower()}_{split}.{kind}"

    @property
    def files(self) -> list[str]:
        return [self.file(split, kind) for split in SPLITS for kind in ("data", "labels")]

    @property
    def param(self) -> str:
        """The optional file in which the organisers give the sizes and check-sums."""
        return f"{self.name.lower()}.param"


_DUPONT = "Credit is also due to DuPont Pharmaceuticals and KDD Cup 2001."
TASKS = {
    task.name: task
    for task in [
        Task("ARCENE", NIPS, "mass spectra", "dense", 10_000, (100, 100),
             sums=(70_726_744, 71_410_108), uci=167),
        Task("DEXTER", NIPS, "text", "sparse", 20_000, (300, 300),
             sums=(2_816_528, 2_820_952), uci=168),
        Task("DOROTHEA", NIPS, "drug discovery", "binary", 100_000, (800, 350),
             sums=(727_760, 317_752), uci=169, thanks=_DUPONT),
        Task("GISETTE", NIPS, "digits", "dense", 5_000, (6_000, 1_000), uci=170),
        Task("MADELON", NIPS, "artificial", "dense", 500, (2_000, 600),
             sums=(488_083_511, 146_395_833), uci=171),
        Task("ADA", WCCI, "marketing", "dense", 48, (4_147, 415),
             sums=(6_798_109, 681_151), openml=1043),
        Task("GINA", WCCI, "digits", "dense", 970, (3_153, 315), openml=1038),
        Task("HIVA", WCCI, "drug discovery", "dense", 1_617, (3_845, 384), openml=1039),
        Task("NOVA", WCCI, "text", "binary", 16_969, (1_754, 175)),
        Task("SYLVA", WCCI, "ecology", "dense", 216, (13_086, 1_308), openml=1036),
    ]
}  # fmt: skip
