"""Every method beside its peer, on one thread: python -m benchmarks.methods [FILE...]"""

import argparse
import pkgutil
import warnings
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean, median

from threadpoolctl import threadpool_limits

from benchmarks.race import seconds, traced

# Here the peer spends most of its time checking input, so "core" leaves these groups out.
EASY_WINS = "measure", "search"
GROUPS = "slider", "digits", "method", "large", *EASY_WINS


def main(names: list[str], sizes: list[int] | None, groups: list[str]) -> None:
    """Print a Markdown table of the RACES in the named files of this folder, or in all."""
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = [import_module(f"benchmarks.methods.{n}") for n in names or found if n != "__main__"]
    races = [race for module in modules for race in module.RACES if race.group in groups]
    ratios = defaultdict(list)
    print("| Work | Peer | Size | Ours, ms | Peer ÷ ours | MB, ours and peer | Results |")
    print("|:--|:--|--:|--:|--:|--:|:--|")
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for race in races:
            for scale in (scale for scale in race.scales if not sizes or scale in sizes):
                jobs = race.setup(scale)
                (ours, our_peak), (theirs, their_peak) = map(traced, jobs)
                our_time, their_time = seconds(*jobs)
                for group in ["all", race.group] + ["core"] * (race.group not in EASY_WINS):
                    ratios[group, scale].append(their_time / our_time)
                print(
                    f"| {race.name} | {race.peer} | {scale}× | {1000 * our_time:,.1f} "
                    f"| {their_time / our_time:.2f} | {our_peak:.1f}, {their_peak:.1f} "
                    f"| {race.agreement(ours, theirs)} |",
                    flush=True,
                )
    print("\n| Group | Size | Races | Peer ÷ ours: geometric mean | Median | Worst |")
    print("|:--|--:|--:|--:|--:|--:|")
    for (group, scale), each in sorted(ratios.items()):
        figures = " | ".join(f"{summary(each):.2f}" for summary in (geometric_mean, median, min))
        print(f"| {group} | {scale}× | {len(each)} | {figures} |")


parser = argparse.ArgumentParser("python -m benchmarks.methods", description=__doc__)
parser.add_argument("files", nargs="*", metavar="FILE", help="such as trees; by default, all")
parser.add_argument("--size", nargs="+", type=int, help="1 is a lecture's size, 10 ten times that")
parser.add_argument("--group", nargs="+", choices=GROUPS, default=GROUPS)
options = parser.parse_args()
main(options.files, options.size, options.group)
