"""The attention against transformers' on tiny checkpoints, and words and marks with the real t5-small."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import inkhorn
from inkhorn.convert import convert
from inkhorn.model.manifest import MANIFEST_NAME, dump_manifest
from inkhorn.tasks.translation.alignment import SentencePair, align, word_pairs
from inkhorn.tasks.translation.incremental import IncrementalTranslator
from inkhorn.tasks.translation.route import Route
from tests.support.office_files import entries, open_file
from tests.support.tiny_checkpoints import write_checkpoint
from tests.support.translating import paragraph, run, word_file
from tests.support.word_markup import field, shown

GOLDEN = json.loads((Path(__file__).parent / "golden" / "attention.json").read_text())
TRANSLATES = {"task_specific_params": {"translation_en_to_de": {"prefix": "to German: "}}}


@pytest.mark.parametrize("name", GOLDEN["models"])
async def test_the_attention_of_a_padded_batch_equals_transformers(tmp_path, name):
    manifest = convert(str(write_checkpoint(name, tmp_path / "checkpoint")), tmp_path / "model", "fp32")
    layers = [
        int(port.split(".")[1]) for port in manifest.variants["fp32"].stages[-1].inputs if "query" in port
    ]
    async with await inkhorn.load(tmp_path / "model", threads=1) as model:
        *found, too_long = await model.attend([*GOLDEN["pairs"], ([5], [5] * 600)])
    assert too_long is None
    for attention, by_layer in zip(found, GOLDEN["models"][name], strict=True):
        assert attention == pytest.approx(np.hstack([by_layer[layer] for layer in layers]), abs=2e-4)


async def test_a_model_without_the_stage_translates_and_loses_no_mark(tmp_path):
    folder = tmp_path / "model"
    manifest = convert(
        str(write_checkpoint("t5", tmp_path / "checkpoint", change=TRANSLATES)), folder, "fp32"
    )
    assert {file.name for file in folder.iterdir()} == {
        MANIFEST_NAME,
        *(file.name for file in manifest.files),
    }
    variant = replace(manifest.variants["fp32"], stages=manifest.variants["fp32"].stages[:2])
    (folder / MANIFEST_NAME).write_bytes(dump_manifest(replace(manifest, variants={"fp32": variant})))
    async with await inkhorn.load(folder, threads=1) as model:
        assert await model.attend(GOLDEN["pairs"]) == [None, None]
        legs = Route.through([model], "en", "de", {}).legs
        [alignment] = await align(legs, [SentencePair("Good night", "Gute Nacht")])
    assert alignment.pairs() == [((0, 4), (0, 4)), ((5, 10), (5, 10))]


async def test_translating_does_not_run_the_stage_unless_there_are_marks(t5_int8):
    async def stages(text):
        with inkhorn.trace() as trace:
            await inkhorn.translate(t5_int8, text, "de")
        return [event["name"] for event in trace.events].count("alignment")

    assert await stages("The boat is\nblue.") == 0
    assert await stages("The boat is *blue*. The *sea* is calm.") == 1
    assert await stages("The boat is *blue*.") == 0  # it is remembered


@pytest.mark.parametrize(
    ("to", "source", "parts"),
    [
        ("fr", "He drives the **red** car.", ["voiture **rouge**"]),
        ("fr", "**Red** wine is served with `x` and [cold](c) water.", ["vin **rouge**", "[froide](c)"]),
        ("fr", "THE *RED* CAR IS FAST.", ["*ROUGE*"]),
        ("de", "We are open on [Mondays](a) and [holidays](b).", ["ontags](a) und", "tagen](b)"]),
        ("de", "The bank has *raised* its [interest rates](r).", ["[Zinssätze](r) *"]),
    ],
)
async def test_markup_lands_on_its_words(t5_int8, to, source, parts):
    output = (await inkhorn.translate_file(t5_int8, source.encode(), "a.md", to)).decode()
    assert all(part in output for part in parts), output


async def test_a_correction_gets_its_marks_on_its_own_words(t5_int8):
    translator = IncrementalTranslator(t5_int8)
    bitext = await translator.prepare_file(b"We sell [old](o) books on **Fridays** only.", "a.md")
    await translator.run(bitext, "de")
    await translator.correct(bitext, 0, "Nur freitags verkaufen wir gebrauchte Bücher.")
    assert bitext.data().decode() == "Nur **freitags** verkaufen wir [gebrauchte](o) Bücher."


@pytest.mark.parametrize(
    ("to", "runs", "expected"),
    [
        ("fr", ["", "Red", " wine is served cold."], "Le vin ROUGE est"),
        ("fr", ["He bought a red ", "car"], "une VOITURE rouge"),
        ("de", ["You must clean the ", "kitchen. ", "It is dirty."], "KÜCHE "),
        ("de", ["", "Rent is due", ". Pay it."], "DIE MIETE IST FÄLLIG. "),
        (
            "de",
            ["", "Note:", " The bank has raised its ", "interest rates"],
            "HINWEIS: Die Bank hat ihre ZINSSÄTZE ",
        ),
    ],
)
async def test_bold_at_a_word_paragraphs_start_or_end_follows_its_words(t5_int8, to, runs, expected):
    body = paragraph(*(run(text, "<w:b/>" * (index % 2)) for index, text in enumerate(runs) if text))
    output = await inkhorn.translate_file(t5_int8, word_file(body), "a.docx", to)
    assert expected in shown(output)


async def test_formatting_within_other_formatting_at_a_paragraphs_edge_follows_its_words(t5_int8):
    both, bold = "<w:b/><w:i/>", "<w:b/>"
    body = paragraph(run("European", both), run(" law", bold), run(" applies to this contract."))
    body += paragraph(run("We have sold the "), run("old ", bold), run("house", both))
    output = shown(await inkhorn.translate_file(t5_int8, word_file(body), "a.docx", "de"))
    assert output.startswith("Für diesen Vertrag gilt") and "EUROPÄISCHE RECHT" in output
    assert "das ALTE HAUS verkauft" in output


async def test_a_link_that_starts_an_opendocument_paragraph_follows_its_words(t5_int8):
    body = '<text:p><text:a xlink:href="a">Red</text:a> wine is served cold.</text:p>'
    output = await inkhorn.translate_file(t5_int8, open_file("text", body), "a.odt", "fr")
    assert b'<text:p>Le vin <text:a xlink:href="a">rouge</text:a> est' in entries(output)["content.xml"]


async def test_no_verb_gets_into_a_field(t5_int8):
    body = paragraph(run("The results must be shown in "), field("REF _Ref1", "Table 4"), run("."))
    assert "{Tabelle 4} " in shown(await inkhorn.translate_file(t5_int8, word_file(body), "a.docx", "de"))


async def test_the_pairs_of_a_segment_are_spans_of_what_is_shown(t5_int8):
    translator = IncrementalTranslator(t5_int8)
    bitext = await translator.prepare_file("Señor Núñez sold `my_app` and the **red** car.".encode(), "a.md")
    [segment] = bitext.segments
    assert await word_pairs(bitext, segment) == []
    await translator.run(bitext, "fr")
    spans = await word_pairs(bitext, segment)
    pairs = {(segment.source[slice(*here)], segment.text[slice(*there)]) for here, there in spans}
    assert {
        ("Núñez", "Núñez"),
        ("app", "app"),
        ("sold", "vendu"),
        ("red", "rouge"),
        ("car", "voiture"),
    } <= pairs
    assert not {("red", "voiture"), ("car", "rouge"), (".", ".")} & pairs
