import re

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
    expected = VTT.replace("Thank you", "knahT uoy").replace("Salt", "tlaS")
    assert await through(backwards, "a.vtt", VTT) == expected.replace("pepper", "reppep").replace(
        "please", "esaelp"
    )
