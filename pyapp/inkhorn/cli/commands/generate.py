"""`inkhorn generate`"""

import argparse
import json

from inkhorn.cli.flags import add_encoding, add_model_flags, loaded_model, text_argument
from inkhorn.cli.inputs import read_prompt
from inkhorn.cli.option_flags import add_option_flags, options_from
from inkhorn.cli.streams import show, show_warning
from inkhorn.decoding.options import GRAMMAR_OPTIONS
from inkhorn.errors import OptionError

USAGE = "PROMPT"
_FIELDS = ("text", "token_ids", "finish_reason", "score", "logprobs", "constraints_met")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "prompt",
        type=text_argument,
        metavar="PROMPT",
        help="given to the model as it is; - reads standard input",
    )
    parser.add_argument(
        "--json", action="store_true", help="print each sequence as a line of JSON, as --logprobs does"
    )
    add_encoding(parser)
    add_model_flags(parser, "google-t5/t5-small")
    add_option_flags(parser)


async def run(arguments: argparse.Namespace) -> None:
    options = options_from(arguments)
    if arguments.encoding and arguments.prompt != "-":
        raise OptionError("--encoding is for standard input. Give - as the prompt, or leave it out.")
    prompt = await read_prompt(arguments.encoding) if arguments.prompt == "-" else arguments.prompt
    as_json = arguments.json or arguments.logprobs
    streams = not as_json and options.get("num_return_sequences", 1) == 1
    if streams:
        options["on_token"] = lambda chunk: show(chunk.text)
    async with loaded_model(arguments) as model:
        result = await model.generate(prompt, **options)
    for sequence in result.sequences:
        if as_json:
            show(json.dumps({name: getattr(sequence, name) for name in _FIELDS}, ensure_ascii=False) + "\n")
        else:
            show("\n" if streams else sequence.text + "\n")
    if not result.constraints_met:
        show_warning("The result lacks some of the forced words.")
    if result.finish_reason == "length" and options.keys() & GRAMMAR_OPTIONS:
        show_warning("The length limit was reached. The value is valid, but may have been closed early.")
    elif result.finish_reason == "length" and not options.keys() & {"max_new_tokens", "max_length"}:
        show_warning(f"The text was cut off at the model's limit, after {len(result.token_ids)} tokens.")
