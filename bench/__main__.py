"""Inkhorn beside transformers.js and wllama, in one Chromium. Run it on a machine that does nothing else.

Results are merged into build/bench/results.json, from which results.md and results.svg are made.
"""

import argparse
import asyncio
import os
import sys
import time
import traceback
from pathlib import Path

from bench.bench import Bench, SkippedError
from bench.chart import draw_chart
from bench.manual import publish
from bench.preparation import BUILD, CHAT, PROMPT, TRANSLATE, prepare_all
from bench.report import make_table
from bench.results import Results
from bench.rows import GROUPS, ROWS
from inkhorn.runtime.threads import thread_count


def parse_arguments():
    rows = [f"  {name:12} {row.__doc__}" for name, row in ROWS.items()]
    groups = [f"  {name:12} {' '.join(members)}" for name, members in GROUPS.items()]
    parser = argparse.ArgumentParser(
        prog="python build.py bench",
        description=__doc__,
        epilog="\n".join(["rows:", *rows, "", "groups:", *groups]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", default=["speed"], help="rows or groups (default: speed)")
    add("--data", type=Path, metavar="DIR", help="a folder with en-de.jsonl (default: a small built-in text)")
    add("--file", type=Path, help="the document for the row long-file")
    add("--model", action="append", dest="models", help="a checkpoint for the row kl; may be repeated")
    add("--runs", type=int, default=3, help="of each side (default: 3)")
    add("--threads", type=int, default=thread_count(None, os.cpu_count()), help="default: the cores, up to 4")
    add("--quick", action="store_true", help="tiny inputs, to see that rows work; kept apart, as quick.json")
    add("--choose-again", action="store_true", help="forget the peer's fastest configurations")
    add(
        "--prepare",
        action="store_true",
        help="measure nothing; download and convert what the manual's rows need",
    )
    add("--report", action="store_true", help="measure nothing; print the table and draw the chart")
    add("--publish", action="store_true", help="also write the tables of docs/performance.md")
    arguments = parser.parse_args()
    arguments.rows = list(dict.fromkeys(row for name in arguments.rows for row in GROUPS.get(name, [name])))
    arguments.models = arguments.models or [TRANSLATE, PROMPT, CHAT]
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}. The rows are: {', '.join(ROWS)}")
    if arguments.publish and arguments.quick:
        parser.error("the figures of --quick are not worth publishing")
    if min(arguments.runs, arguments.threads) < 1:
        parser.error("--runs and --threads must be at least 1")
    for path in (arguments.file, arguments.data and arguments.data / "en-de.jsonl"):
        if path and not path.is_file():
            parser.error(f"there is no file {path}")
    return arguments


async def measure(arguments, results):
    """The rows that failed. One failure does not cost the others."""
    failed = []
    async with Bench(arguments, results) as bench:
        for name in arguments.rows:
            print(f"{name}: {ROWS[name].__doc__}", file=sys.stderr)
            start, bench.watches_memory = time.perf_counter(), name in GROUPS["untimed"]
            try:
                figures = [figure async for figure in ROWS[name](bench)]
            except SkippedError as reason:
                print(f"  skipped: {reason}", file=sys.stderr)
            except Exception:
                traceback.print_exc()
                failed.append(name)
            else:
                results.keep_row(name, figures, bench.conditions())
                for figure in figures:
                    print(f"  {figure}", file=sys.stderr)
                print(f"  took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return failed


def main():
    arguments = parse_arguments()
    if arguments.prepare:
        prepare_all()
        return
    results = Results(BUILD / ("quick.json" if arguments.quick else "results.json"))
    if arguments.choose_again:
        results.forget_choices()
    failed = [] if arguments.report else asyncio.run(measure(arguments, results))
    rows = results.rows(ROWS)
    table, chart = make_table(rows), results.path.with_suffix(".svg")
    results.path.with_suffix(".md").write_text(table, encoding="utf-8")
    chart.write_text(draw_chart([figure for row in rows for figure in row.figures]), encoding="utf-8")
    print(f"{table}\nChart: {chart}")
    if failed:
        sys.exit(f"These rows failed, and any figures of theirs above are older: {', '.join(failed)}")
    if arguments.publish and (lacking := publish(results)):
        print(f"Some tables of the manual stay as they were. They need the rows {', '.join(lacking)}.")


if __name__ == "__main__":
    main()
