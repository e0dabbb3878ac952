"""`inkhorn translate` with several files, a glossary, a memory and a review."""

import re
from pathlib import Path

import pytest

from tests.support.command_line import status_of
from tests.support.pdf_files import lines, pdf_file
from tests.support.translating import FunctionModel, backwards, paragraph, part_of, run, word_file


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def contents(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def translate(tmp_path, monkeypatch, capsys):
    """Gives the status and both streams. The model loses the number 250, and may be loaded once."""
    monkeypatch.chdir(tmp_path)

    def command(line):
        models = [FunctionModel(lambda sentence: re.sub(r"250|X1(?= fo)", "", backwards(sentence)))]

        async def load(source, **options):
            return models.pop()

        monkeypatch.setattr("inkhorn.api.load", load)
        return status_of(
            ["translate", "--model", "function", "--to", "de", *line.split()]
        ), *capsys.readouterr()

    return command


def test_a_folder_keeps_its_shape_and_a_bad_file_stops_nothing(translate):
    write(
        {"in/a.txt": "Good day.", "in/bad.pdf": "%PDF-1.7", "in/sub/b.md": "# Go on", "in/.git/c.txt": "No"}
    )
    Path("in/gone.txt").symlink_to("nowhere")
    status, out, err = translate("in -o out/de")
    assert (status, out, contents("out/de")) == (1, "", {"a.txt": "dooG yad.", "sub/b.md": "# oG no"})
    route, summary, heading, *failed = err.splitlines()
    assert route == "inkhorn: English to German, with function."
    assert summary == "inkhorn: 2 sentences in 2 files: 2 ok, 0 unsure, 0 doubtful, 0 kept."
    assert heading == "inkhorn: Not translated: 2 of 4 files."
    assert [line.partition(":")[0] for line in failed] == ["  in/bad.pdf", "  in/gone.txt"]


def test_each_file_has_its_own_language_and_one_that_no_model_reads_stops_nothing(translate):
    german = "Ich habe gestern einen langen Brief von meiner Mutter bekommen."
    write({"in/a.txt": "Good day.", "in/b.txt": german, "in/c.txt": "今天天气很好，我们去公园散步吧。"})
    status, _, err = translate("in -o out")
    assert (status, contents("out")) == (1, {"a.txt": "dooG yad.", "b.txt": german})
    assert "b.txt: Whole text: Kept untranslated: it is in German already." in err
    assert "c.txt: The text is in Chinese (zh)." in err


def test_a_file_that_a_terminal_cannot_show_goes_beside_its_source_over_nothing(translate, monkeypatch):
    Path("letter.docx").write_bytes(word_file(paragraph(run("Good day."))))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    status, out, err = translate("letter.docx")
    assert (status, out, err.splitlines()[-1]) == (0, "", "inkhorn: Saved as letter.de.docx.")
    assert "dooG yad." in part_of(Path("letter.de.docx").read_bytes())
    assert "letter.de.docx exists. Add --overwrite" in translate("letter.docx")[2]


def test_a_template_becomes_a_catalogue_of_its_language(translate):
    write({"in/app.pot": 'msgid "Good day."\nmsgstr ""\n'})
    for line in ("in -o out", "in -o in", "in -o in --overwrite"):
        assert translate(line)[0] == 0
    assert (list(contents("out")), sorted(contents("in"))) == (["app.de.po"], ["app.de.po", "app.pot"])


def test_files_of_one_name_get_a_result_each(translate):
    write({"a/x.txt": "Go on.", "b/X.txt": "Sit down."})
    status, _, err = translate("a/x.txt -o out b/X.txt ./a/x.txt --review out/r.csv")
    assert (status, "b/X.txt went to out/X-2.txt" in err) == (0, True)
    assert contents("out").items() > {"x.txt": "oG no.", "X-2.txt": "tiS nwod."}.items()
    assert len(contents("out")) == 3


@pytest.mark.parametrize(("output", "result"), [("in/de", "de/a.txt"), ("in", "a.de.txt")])
def test_results_among_the_inputs_are_not_translated_again_or_replaced_unasked(translate, output, result):
    write({"in/a.txt": "Go on."})
    assert translate(f"in -o {output}")[0] == 0
    write({f"in/{result}": "Mine."})
    status, _, err = translate(f"in -o {output}")
    assert (status, "--overwrite" in err, contents("in")[result]) == (1, True, "Mine.")
    assert translate(f"in -o {output} --overwrite")[0] == 0
    assert contents("in") == {"a.txt": "Go on.", result: "oG no."}


@pytest.mark.parametrize("review", ["r.csv", "r.tmx"])
def test_a_corrected_review_comes_back_and_an_uncorrected_row_stays_marked(translate, review):
    write(
        {
            "a.txt": "Pay the deposit. We saw 250 of the cats. We saw 250 of the dogs.",
            "g.csv": "deposit;Pfand",
        }
    )
    _, out, err = translate(f"a.txt --from en-GB --glossary g.csv --review {review}")
    assert out.startswith("yaP eht Pfand.")
    assert err.endswith("inkhorn: 3 sentences: 1 ok, 0 unsure, 2 doubtful, 0 kept.\n")
    write({review: Path(review).read_text().replace("eW was fo eht stac.", "250 Katzen.")})
    status, out, err = translate(f"a.txt --memory {review}")
    assert (status, out) == (0, "yaP eht Pfand. 250 Katzen. eW was fo eht sgod.")
    assert err.endswith("2 ok, 0 unsure, 1 doubtful, 0 kept.\n")
    write({"g.csv": "deposit;Kaution"})
    assert "lacks “Kaution”" in translate(f"a.txt --memory {review} --glossary g.csv")[2]


def test_a_marked_row_without_its_reason_keeps_its_level(translate):
    write({"a.txt": "Go on.", "m.csv": "source,translation,level\nGo on.,Weiter.,doubtful"})
    _, out, err = translate("a.txt --memory m.csv")
    assert (out, "1 doubtful" in err) == ("Weiter.", True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.txt --review a.txt", "which is the input"),
        ("a.txt --glossary g.csv --review g.csv --overwrite", "which is the input"),
        ("a.txt --memory g.csv --review g.csv", "which is the input"),
        ("a.txt --glossary g.csv -o g.csv", "which is the input"),
        ("a.txt b.txt -o out --memory g.csv --review g.csv", "which is the input"),
        ("a.txt --review g.csv", "may hold corrections"),
        ("a.txt --review r.csv --trace r.csv", "both the review"),
        ("a.txt --review r.xlsx", "Name a .csv"),
        ("a.txt --review gone/r.csv", "no folder"),
        ("a.txt --glossary bad.csv", "The glossary bad.csv: Row 2"),
        ("a.txt b.txt -o out --memory bad.csv", "The memory bad.csv: Row 2"),
        ("a.txt --memory gone.csv", "gone.csv: No such file"),
        ("a.txt b.txt", "Add -o FOLDER"),
        ("a.txt b.txt -o g.csv", "names a file"),
        ("a.txt b.txt -o both.txt", "names a file"),
        ("a.txt - -o out", "Standard input has no name"),
        ("a.txt b.txt -o out --from fr", "from French"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(translate, line, message):
    write(files := {"a.txt": "Go on.", "b.txt": "Go on.", "g.csv": "a,b", "bad.csv": "a,b\nc"})
    status, out, err = translate(line)
    assert (status, out, contents()) == (1, "", files)
    assert message in err


def test_an_empty_output_name_is_not_taken_for_the_current_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write({"a.txt": "Go on."})
    assert status_of(["translate", "a.txt", "--to", "de", "-o", ""]) == 1
    assert "-o is empty" in capsys.readouterr().err
    assert contents(".") == {"a.txt": "Go on."}


def test_links_to_a_heading_in_another_result_still_arrive(translate):
    kept = "[5](gone.md#go-on) [6](https://a.org/sub/b.md#go-on) `[7](sub/b.md#go-on)` [8](sub/b.md#own)"
    links = "[1](sub/b.md#{0}) [2](./sub/b#{0}) [3](<c d.mdx#{1}>) [4](c%20d.mdx#{1})\n\n[9]: a.md#{2}"
    write(
        {
            "in/a.md": f"# Top\n\n{kept} {links.format('go-on', 'sit', 'top')}",
            "in/sub/b.md": "# Go on\n\n## Stay {#own}\n\nSee [it](../a.md#top) or [me](#go-on).",
            "in/c d.mdx": "# Sit",
        }
    )
    assert translate("in -o out")[0] == 0
    assert contents("out")["a.md"] == f"# poT\n\n{kept} {links.format('og-no', 'tis', 'pot')}"
    assert contents("out")["sub/b.md"].endswith("eeS [ti](../a.md#pot) ro [em](#og-no).")


def test_a_pdf_is_written_as_a_pdf_or_as_text(translate):
    Path("a.pdf").write_bytes(pdf_file(lines(60, 700, "Good day.")))
    assert [translate(f"a.pdf -o b.{suffix}")[0] for suffix in ("pdf", "md", "docx")] == [0, 0, 1]
    assert Path("b.pdf").read_bytes().startswith(b"%PDF-")
    assert Path("b.md").read_text() == backwards("Good day.") + "\n"
