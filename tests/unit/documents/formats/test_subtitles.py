import re

import pytest

from inkhorn.documents.formats.table import read_document
from inkhorn.tasks.translation.translate import translate_file
from tests.support.sample_files import SRT, VTT
from tests.support.translating import (
    FunctionModel,
    backwards,
    through,
)


async def test_a_sentence_over_several_cues_is_translated_whole_and_shared_out():
    model = FunctionModel()
    output = (await translate_file(model, SRT.encode(), "a.srt", "de")).decode()
    assert {"When the rain stopped we walked back home.", "Are you cold now?", "Not really."} <= set(
        model.asked
    )
    expected = re.sub(r"(?<![<\\/\w])[A-Za-z]{2,}", lambda word: word[0][::-1], SRT)
    assert output == expected


async def test_no_cue_is_left_empty_by_a_short_translation():
    source = "00:00:01,000 --> 00:00:02,000\nThank\n\n00:00:02,000 --> 00:00:03,000\nyou.\n"
    output = await through(lambda _: "Danke.", "a.srt", source)
    assert output == source.replace("Thank", "Danke.").replace("you.", "…")


async def test_webvtt_keeps_all_but_the_words_of_its_cues():
    expected = (
        VTT.replace("Language: en", "Language: de").replace("Thank you", "knahT uoy").replace("Salt", "tlaS")
    )
    assert await through(backwards, "a.vtt", VTT) == expected.replace("pepper", "reppep").replace(
        "please", "esaelp"
    )


SRT_CUE = "1\n00:00:01,000 --> 00:00:02,000\n"
VTT_CUE = "WEBVTT\n\n00:01.000 --> 00:02.000\n"


@pytest.mark.parametrize(
    ("source", "prose", "omitted"),
    [
        (SRT_CUE + "We aren&#39;t Tom &amp; Anna, cut&copy.", "We aren't Tom & Anna, cut&copy.", []),
        ("1\n-00:00:01,000 --> 00:00:02,000\nGood day.\n", "Good day.", []),
        ("1\n00:00:-1,-500 --> 00:00:02,000\nGood day.\n", "Good day.", []),
        (SRT_CUE + "10:30 -> 11:00 is lunch.", "10:30 -> 11:00 is lunch.", []),
        (
            VTT_CUE + " \nGood day.\n00:02.000 --> 00:03.000\nGo.\n \nNOTE this.",
            "Good day.|Go.|NOTE this.",
            [],
        ),
        (VTT_CUE + '{\n "title": "Good day"\n}\n\n00:02.000 --> 00:03.000\n[Music]', "[Music]", [5]),
        (VTT_CUE + "The <ruby>big<rt>large</rt></ruby> <ruby>house<rt>home</ruby>", "The big house", [4]),
    ],
)
async def test_cues_are_read_as_a_player_reads_them(source, prose, omitted):
    document = await read_document(source.encode(), "")
    assert document.prose().replace("\n\n", "|") == prose
    assert [each.line for each in document.omissions] == omitted


async def test_a_reading_stays_above_its_word():
    output = await through(backwards, "a.vtt", VTT_CUE + "The <ruby>big<rt>large</rt></ruby> house.")
    assert output == VTT_CUE + "ehT <ruby>gib<rt>large</rt></ruby> esuoh."


@pytest.mark.parametrize("cue", [SRT_CUE, VTT_CUE])
@pytest.mark.parametrize("answer", ["<script>so</script> ist es", "{\\an8}Es ist\\Nso", "a &lt; b & c < d"])
async def test_what_a_model_writes_stays_text(cue, answer):
    output = await through(lambda _: answer, "", cue + "It is so, I think")
    [passage] = (await read_document(output.encode(), "")).passages
    assert (passage.text, passage.marks) == (answer, ())


async def test_a_place_is_the_cue_by_its_own_number_or_else_by_its_position():
    srt = b"11\n00:00:01,000 --> 00:00:02,000\nHello.\n\n12\n00:00:03,000 --> 00:00:04,000\n- Yes.\n- No.\n"
    for data, name, cues in ((srt, "a.srt", [11, 12, 12]), (VTT.encode(), "a.vtt", [1, 2])):
        document = await read_document(data, name)
        assert [document.place(each.line) for each in document.passages] == [f"cue {n}" for n in cues]
