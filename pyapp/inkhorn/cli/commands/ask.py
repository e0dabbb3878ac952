"""`inkhorn ask`."""

import argparse
import json
from collections.abc import Coroutine
from dataclasses import asdict
from pathlib import Path

from inkhorn.cli.flags import (
    add_format_flags,
    add_model_flags,
    loaded_model,
    read_outline_argument,
    text_argument,
)
from inkhorn.cli.streams import ProgressBar, show, show_warning
from inkhorn.errors import escape_controls
from inkhorn.model.catalog import FLAN_T5

USAGE = "FILE QUESTION..."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="or - for standard input")
    parser.add_argument("questions", nargs="+", type=text_argument, metavar="QUESTION", help="each in quotes")
    parser.add_argument("--from", dest="source", metavar="LANGUAGE", help="of the file (default: detect)")
    parser.add_argument("--json", action="store_true", help="write one line of JSON for each question")
    add_format_flags(parser)
    add_model_flags(parser, FLAN_T5)


def run(arguments: argparse.Namespace) -> Coroutine[None, None, None]:
    return _ask(arguments)


async def _ask(arguments: argparse.Namespace) -> None:
    from inkhorn.tasks.reading.answer import UNSEARCHED, check_question, open_questions

    questions = arguments.questions
    if not any(" " in each or each.endswith(("?", "？")) for each in questions[:-1]):
        questions = [" ".join(questions)]  # its quotes were left out
    for question in questions:
        check_question(question)
    outline = await read_outline_argument(arguments)
    await outline.warn_of_unread(UNSEARCHED, show_warning)
    from inkhorn.tasks.reading.inquiry import Inquiry

    async with loaded_model(arguments) as model, open_questions(model, Inquiry(outline), None) as ask:
        for number, question in enumerate(questions):
            with ProgressBar("Reading", unit=" sentences") as bar:
                answer = await ask(question, bar, show_warning)
            if arguments.json:
                show(json.dumps({"question": question, **asdict(answer)}, ensure_ascii=False) + "\n")
                continue
            lines = ["", question][not number :] if questions[1:] else []
            lines += [str(answer)] if answer.text != answer.quote or not answer else []
            if answer.quote:
                lines += f"“{answer.quote}” ({answer.place})".split("\n")
            if answer.translation:
                lines.append(f"In English, roughly: {answer.translation}")
            show("".join(f"{escape_controls(line)}\n" for line in lines))
