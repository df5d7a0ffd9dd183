"""Prints the table of benchmarks: `python -m benches [WORD] [--seed N]`.

A run of every row also draws `docs/speed.svg`.
"""

import argparse
import importlib
import pkgutil
from collections.abc import Iterator
from pathlib import Path

from benches import chart, suites, table
from benches.harness import Row, UnavailableError, measure

CHART = Path(__file__).parents[1] / "docs" / "speed.svg"


def select(words: list[str]) -> Iterator[Row]:
    for module in pkgutil.iter_modules(suites.__path__):
        for row in importlib.import_module(f"{suites.__name__}.{module.name}").rows():
            title = f"{module.name} {row.work} {row.input}".casefold()
            if all(word.casefold() in title for word in words):
                yield row


def main() -> None:
    parser = argparse.ArgumentParser("python -m benches", description="Time onrecord and peers.")
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="only rows with it in their suite, work or input"
    )
    parser.add_argument("--seed", type=int, default=1, help="of the generated inputs")
    options = parser.parse_args()
    rows = list(select(options.words))
    if not rows:
        parser.error(f"no row matches {' '.join(options.words)!r}")

    print(table.setting(options.seed), "", table.HEAD, sep="\n", flush=True)
    results = []
    for row in rows:
        try:
            results.append(measure(row, options.seed))
            print(table.line(results[-1]), flush=True)
        except UnavailableError as reason:
            print(table.unavailable_line(row, str(reason)), flush=True)
    if not options.words:
        CHART.parent.mkdir(exist_ok=True)
        CHART.write_text(chart.draw(results), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
