"""Whole files, in CPython.

python -m bench.documents identity FILE...          a translator that returns its input
python -m bench.documents real FILE... --out DIR    t5-small; writes the results, to be read
python -m bench.documents subtitles FILE.srt        against the same sentences as plain text
python -m bench.documents scaling FILE.txt          a tenth of the text against all of it
python -m bench.documents share FILE...             reading and writing, as a share of a translation
python -m bench.documents growth                    made-up files of each kind, and ten times as many
"""

import argparse
import asyncio
import io
import re
import statistics
import time
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path

import inkhorn
from inkhorn.documents.encoding import decode_text
from inkhorn.documents.formats.table import read_document
from inkhorn.tasks.translation.incremental import IncrementalTranslator
from tests.support import office_files
from tests.support.sample_files import epub_file
from tests.support.translating import FunctionModel, markdown_structure


def structure(name, text):
    if name.endswith(".md"):
        return markdown_structure(text)
    if name.endswith((".srt", ".vtt")):
        return re.findall(r".*-->.*|<[^<>\n]*>|\{\\[^{}]*\}", text), len(re.findall(r"\n\s*\n", text))
    return len(re.findall(r"\n\s*\n", text))


async def content(data):
    if not data.startswith(b"PK"):
        return await decode_text(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


async def identity(paths):
    for path in paths:
        data = path.read_bytes()
        output = await inkhorn.translate_file(FunctionModel(str), data, path.name, "de", on_warning=id)
        print(path.name, "same" if await content(output) == await content(data) else "DIFFERENT")


async def real(model, paths, out):
    out.mkdir(parents=True, exist_ok=True)
    for path in paths:
        data, warnings, progress = path.read_bytes(), [], []
        output = await inkhorn.translate_file(
            model, data, path.name, "de", on_warning=warnings.append, on_progress=progress.append
        )
        (out / path.name).write_bytes(output)
        (out / f"{path.name}.warnings").write_text("\n".join(map(str, warnings)), encoding="utf-8")
        print(f"{path.name}: {progress[-1].total} segments, {len(warnings)} warnings", end="")
        if not data.startswith((b"PK", b"%PDF")):
            is_same = structure(path.name, await decode_text(data)) == structure(path.name, output.decode())
            print(", structure", "same" if is_same else "DIFFERENT", end="")
        print(flush=True)


async def compare(model, files, rounds):
    seconds = {name: [] for name in files}
    for _ in range(rounds):
        for name, data in files.items():
            start = time.perf_counter()
            await inkhorn.translate_file(model, data, name, "de", on_warning=id)
            seconds[name].append(time.perf_counter() - start)
    for name, times in seconds.items():
        print(f"{name}: {statistics.median(times):.1f} s ({min(times):.1f} to {max(times):.1f})")
    first, second = map(statistics.median, seconds.values())
    print(f"ratio {second / first:.2f}")


async def read_and_write(data, name):
    """Seconds of CPU. Every passage grows, so that all the work of writing is done."""
    start = time.process_time()
    document = await read_document(data, name)
    document.write([replace(each, text=f"{each.text} and more") for each in document.passages], "de")
    return time.process_time() - start


async def share(model, paths, out):
    for path in paths:
        start = time.process_time()
        await real(model, [path], out)
        whole, own = time.process_time() - start, await read_and_write(path.read_bytes(), path.name)
        print(f"  reading and writing: {own:.3f} s of {whole:.1f} s of CPU, {own / whole:.1%}")


def made_up(size):
    lines = [f"The house number {number} is very old." for number in range(size)]
    groups = [lines[start : start + 10] for start in range(0, size, 10)]
    paragraphs = ["".join(f"<text:p>{line}</text:p>" for line in group) for group in groups]
    page = "<draw:page><draw:frame><draw:text-box>{}</draw:text-box></draw:frame></draw:page>".format

    def cells(formula):
        rows = enumerate(zip(lines, range(size), strict=True), 1)
        return {
            f"{letter}{row}": value
            for row, values in rows
            for letter, value in zip("ABC", (*values, formula.format(row)), strict=True)
        }

    slides = (office_files.shape("".join(map(office_files.line, group))) for group in groups)
    sheet = office_files.open_sheet("Sheet1", cells("=[.B{0}]*SUM([.A1:.B{0}])"))
    return {
        "a.pptx": office_files.slides_file(*slides),
        "a.xlsx": office_files.excel_file({"Sheet1": cells("=B{0}*SUM(A1:B{0})")}),
        "a.odt": office_files.open_file("text", "".join(paragraphs)),
        "a.odp": office_files.open_file("presentation", "".join(map(page, paragraphs))),
        "a.ods": office_files.open_file("spreadsheet", sheet),
        "a.html": "".join(f"<p>{line} <a href=a.html title=More>Read on</a>.\n" for line in lines).encode(),
        "a.epub": epub_file(*("".join(f"<p>{line}</p>" for line in group) for group in groups)),
        "a.mdx": "".join(f"<Note>\n  {line} It has {{count}} rooms.\n</Note>\n\n" for line in lines).encode(),
        "a.csv": "".join(f"{number},{line},12.50\n" for number, line in enumerate(lines)).encode(),
        "a.pot": "".join(f'msgid "{line} %s"\nmsgstr ""\n\n' for line in lines).encode(),
    }


async def growth(rounds):
    for size in (300, 3000):
        for name, data in made_up(size).items():
            seconds = min([await read_and_write(data, name) for _ in range(rounds)])
            tracemalloc.start()
            await read_and_write(data, name)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            print(f"{name}, {size} sentences: {seconds:.3f} s, {peak:.1f} MB")
            tracemalloc.stop()


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=["identity", "real", "subtitles", "scaling", "share", "growth"])
    parser.add_argument("paths", type=Path, nargs="*")
    parser.add_argument("--out", type=Path, default=Path("build/translated"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    if arguments.check == "identity":
        await identity(arguments.paths)
        return
    if arguments.check == "growth":
        await growth(arguments.rounds)
        return
    path = arguments.paths[0]
    async with await inkhorn.load("google-t5/t5-small", threads=arguments.threads) as model:
        if arguments.check == "real":
            await real(model, arguments.paths, arguments.out)
        elif arguments.check == "share":
            await share(model, arguments.paths, arguments.out)
        elif arguments.check == "subtitles":
            job = await IncrementalTranslator(model).prepare_file(path.read_bytes(), path.name)
            plain = "\n\n".join(segment.source for segment in job.segments).encode()
            await compare(model, {"plain.txt": plain, path.name: path.read_bytes()}, arguments.rounds)
        else:
            text = await decode_text(path.read_bytes())
            tenth = text[len(text) * 9 // 20 : len(text) * 11 // 20]
            await compare(model, {"tenth.txt": tenth.encode(), "whole.txt": text.encode()}, arguments.rounds)


if __name__ == "__main__":
    asyncio.run(main())
