"""Whether every tokenizer gives transformers' ids and text on news, in CPython and in Chromium.

python -m bench.token_ids --oracle PYTHON [--site DIR] NEWS.jsonl...

PYTHON is an interpreter that has transformers 4.55.4. Each line of the news has a sentence in two languages.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from inkhorn.site import build_site
from tests.support.browsers import EnginePage, chromium, new_context
from tests.support.hosts import serving
from tests.support.tokenizer_checks import differences, open_from
from tests.support.tokenizer_folders import NAMES, T5, tokenizer_files
from tests.support.tokenizers_in_browser import with_tokenizer

ASK_ORACLE = """
import json, sys
from tests.oracle.make_tokenizer_golden import NAMES, expect, load_oracle
texts = json.load(sys.stdin)
json.dump({name: expect(load_oracle(name), texts) for name in NAMES}, sys.stdout)
"""


async def compare(texts, oracle, site_url):
    """Prints a row for each tokenizer, and gives the number of differences."""
    count = 0
    async with chromium() as browser:
        engine = await EnginePage.open(await new_context(browser), site_url)
        for name in NAMES:
            native = differences(await open_from(tokenizer_files(name)), texts, oracle[name])
            in_browser = await with_tokenizer(
                engine, name, "differences(tokenizer, texts, expected)", texts=texts, expected=oracle[name]
            )
            print(
                f"{name:<13} of {len(texts)} texts, {len(native)} differ in CPython"
                f" and {len(in_browser)} in Chromium"
            )
            for text in sorted({*native, *in_browser})[:5]:
                print(f"    {text!r}")
            count += len(native) + len(in_browser)
    return count


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("news", nargs="+", type=Path)
    parser.add_argument("--oracle", required=True)
    parser.add_argument("--site", type=Path, help="a built site (default: build one)")
    arguments = parser.parse_args()
    rows = [json.loads(line) for path in arguments.news for line in path.read_bytes().splitlines()]
    texts = [text for row in rows for key, text in row.items() if len(key) == 2 and key != "id"]
    answer = subprocess.check_output([arguments.oracle, "-c", ASK_ORACLE], input=json.dumps(texts), text=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(arguments.site or build_site(scratch, [T5])) as url,
    ):
        return bool(asyncio.run(compare(texts, json.loads(answer), url)))


if __name__ == "__main__":
    sys.exit(main())
