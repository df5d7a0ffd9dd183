"""Prints the table of benchmarks: `python -m benches [WORD] [--seed N]`."""

import argparse
import importlib
import pkgutil
from collections.abc import Iterator

from benches import suites, table
from benches.harness import Row, UnavailableError, measure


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
    for row in rows:
        try:
            print(table.line(measure(row, options.seed)), flush=True)
        except UnavailableError as reason:
            print(table.unavailable_line(row, str(reason)), flush=True)


if __name__ == "__main__":
    main()
