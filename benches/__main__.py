"""Prints the table of benchmarks: `python -m benches [WORD] [--seed N] [--chart]`.

The table is also saved as `benches/results.md`, which git ignores.
"""

import argparse
import compileall
import importlib
import importlib.util
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path

from benches import chart, suites, table
from benches.harness import Row, UnavailableError, measure

TABLE = Path(__file__).with_name("results.md")
CHART = Path(__file__).parents[1] / "docs" / "speed.svg"


def select(words: list[str]) -> Iterator[Row]:
    for module in pkgutil.iter_modules(suites.__path__):
        for row in importlib.import_module(f"{suites.__name__}.{module.name}").rows():
            title = f"{module.name} {row.work} {row.input}".casefold()
            if all(word.casefold() in title for word in words):
                yield row


def compile_command() -> None:
    """Write the bytecode that pip writes for users, or commands are timed with their compiling."""
    for package in ("click", "onrecord", "duckdb", "polars", "pyarrow", "numpy", "pandas"):
        folder = Path(importlib.util.find_spec(package).origin).parent
        compileall.compile_dir(folder, quiet=1, rx=re.compile(r"\btests\b"))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benches", description="Time onrecord and peers.")
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="only rows with it in their suite, work or input"
    )
    parser.add_argument("--seed", type=int, default=1, help="of the generated inputs")
    parser.add_argument("--chart", action="store_true", help="draw docs/speed.svg from its rows")
    options = parser.parse_args()
    rows = [row for row in select(options.words) if row.headline or not options.chart]
    if not rows:
        parser.error(f"no row matches {' '.join(options.words)!r}")

    compile_command()
    lines, results = [table.setting(options.seed), "", table.HEAD], []
    print(*lines, sep="\n", flush=True)
    for row in rows:
        try:
            results.append(measure(row, options.seed))
            lines.append(table.line(results[-1]))
        except UnavailableError as reason:
            lines.append(table.unavailable_line(row, str(reason)))
        print(lines[-1], flush=True)
    TABLE.write_text("\n".join([*lines, ""]), encoding="utf-8")
    if options.chart:
        CHART.write_text(chart.draw(results), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
