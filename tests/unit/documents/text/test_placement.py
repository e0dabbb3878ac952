from tests.support.translating import (
    paragraph,
    part_of,
    run,
    through,
    word_file,
)


async def test_a_link_follows_its_words():
    answers = {"Please read the manual today.": "Heute bitte unbedingt noch das Handbuch lesen."}
    answers["the manual"] = "das Handbuch"
    output = await through(answers.get, "a.md", "Please read [the manual](m.html) today.")
    assert output == "Heute bitte unbedingt noch [das Handbuch](m.html) lesen."


async def test_spans_change_places_with_their_words():
    answers = {
        "Pay the rent on Monday please.": "Bitte am Montag die Miete zahlen.",
        "the rent": "die Miete",
        "Monday": "Montag",
    }
    output = await through(answers.get, "a.md", "Pay [the rent](r) on\n**Monday** please.")
    assert output.replace("\n", " ") == "Bitte am **Montag** [die Miete](r) zahlen."
    link = f'<w:hyperlink r:id="hyperlink">{run("the rent")}</w:hyperlink>'
    source = word_file(paragraph(run("Pay "), link, run(" on "), run("Monday", "<w:b/>"), run(" please.")))
    link = link.replace("the rent", "die Miete")
    expected = paragraph(run("Bitte am "), run("Montag", "<w:b/>"), run(" "), link, run(" zahlen."))
    assert expected in part_of(await through(answers.get, "a.docx", source))


async def test_a_link_follows_its_word_to_either_end_of_the_sentence():
    answers = {
        "Tests for TLS compliance": "Tests für die Einhaltung von TLS",
        "Use TLS now": "TLS jetzt nutzen",
    }
    source = "Tests for [TLS](t) compliance\n\nUse [TLS](t) now"
    output = await through(lambda text: answers.get(text, text), "a.md", source)
    assert output == "Tests für die Einhaltung von [TLS](t)\n\n[TLS](t) jetzt nutzen"
