import math
import random
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

import inkhorn
from inkhorn import Answer, LanguageError, ModelError, OptionError, ask
from inkhorn.tasks.reading.question import is_closed, readdressed
from inkhorn.tasks.reading.spans import find_spans
from tests.support.scripted_model import scripted_model

LEASE = """# Lease

## 1. Payments

The rent is payable on the third day of each month. The deposit is £1,900. It is repaid within 30 days.

## 2. Use

The Tenant must not:

- smoke inside the building;
- sublet a room.

## 3. Repairs

The Landlord maintains the boiler. The Tenant tests the smoke alarm. The caretaker is Zoë Núñez.
"""
STAFF = b"""Name,Team,Salary
Anna Berg,Sales,"41,000"
Tom Okafor,Support,"9,500"
Omar Haddad,Sales,"44,750"
Total,,"95,250"
"""
GERMAN = (
    "Die Wohnung liegt im dritten Stock und hat einen Balkon. Die Miete ist am dritten Werktag fällig. "
    "Die Kaution beträgt 1.900 Euro."
)
DICTIONARY = {
    "Die Wohnung liegt im dritten Stock und hat einen Balkon.": "The flat has a balcony.",
    "Die Miete ist am dritten Werktag fällig.": "The rent is due on the third working day.",
    "Die Kaution beträgt 1.900 Euro.": "The deposit is 1,900 euros.",
    "Wie hoch ist die Kaution für die Wohnung?": "How much is the deposit?",
    "third working day": "dritter Werktag",
}


async def flan(reply, context=512, name="flan-t5", probability=0.95):
    model = await scripted_model("t5", reply if callable(reply) else lambda prompt: reply, context=context)
    vars(model.manifest).update(name=name, family="t5")
    generate = model.generate

    async def with_probability(prompt, **options):
        return replace(await generate(prompt, **options), logprobs=[math.log(probability)])

    model.generate = with_probability
    return model


class Dictionary:
    translate_file = None

    def __init__(self):
        self.texts = []

    async def translate(self, text, to, *, source, on_warning):
        if {source, to} != {"de", "en"}:
            raise LanguageError("There is no such route.")
        self.texts.append(text)
        return SimpleNamespace(text="\n\n".join(DICTIONARY.get(each, each) for each in text.split("\n\n")))


@pytest.mark.parametrize(
    ("question", "written", "expected"),
    [
        (
            "when is the rent due",
            "Third day",
            ("third day", "The rent is payable on the third day of each month.", 5),
        ),
        ("How much is the deposit?", "1,900", ("£1,900", "The deposit is £1,900.", 5)),
        (
            "When is the deposit repaid?",
            "30 days",
            ("30 days", "The deposit is £1,900. It is repaid within 30 days.", 5),
        ),
        ("Who is the caretaker?", "Zoe Nunez", ("Zoë Núñez", "The caretaker is Zoë Núñez.", 16)),
        ("Can I smoke?", "no", ("no", "The Tenant must not:\nsmoke inside the building;", 11)),
    ],
)
async def test_an_answer_is_the_documents_own_words_with_its_sentence_and_place(question, written, expected):
    text, quote, line = expected
    assert await ask(await flan(written), LEASE.encode(), question, "lease.md") == Answer(
        text, quote, f"line {line}"
    )


@pytest.mark.parametrize(
    ("question", "written"),
    [
        ("When is the rent due?", "unanswerable"),
        ("When is the rent due?", "every Friday"),
        ("How much is the deposit?", "is £2,900"),
        ("How much is the pet deposit?", "£1,900"),
        ("What is the caretaker's name?", "the caretaker"),
        ("Who is the plumber?", "Zoe Nunez"),
        ("Is there a dishwasher?", "yes"),
        ("How much are the repairs?", "3"),
    ],
)
async def test_what_the_document_does_not_say_gets_no_answer(question, written):
    answer = await ask(await flan(written), LEASE, question, "lease.md")
    assert (answer.text, answer.quote, answer.place) == (None, None, None)
    assert not answer and str(answer) == "The document does not say."


OFFICES = """Review

Results in Leeds

Staff in Leeds and Bristol took part. Output rose.

Results in Bristol

Overtime cost £900."""


@pytest.mark.parametrize(
    ("text", "question", "written"),
    [
        ("The address for claims is 4 Mill Lane.", "What is the email address for claims?", "4 Mill Lane"),
        ("The fair starts on 3 May.", "What time does the fair start?", "3 May"),
        ("The roof work begins on 3 May.", "When does the roof work end?", "3 May"),
        ("We tried Zhao and Berg. Berg is sentenced in May.", "When is Zhao sentenced?", "May"),
        (OFFICES, "What did overtime cost in Leeds?", "£900"),
    ],
)
async def test_an_answer_to_another_question_is_none(text, question, written):
    assert not await ask(await flan(written), text, question)


async def test_a_section_does_not_answer_for_its_neighbour():
    huts = "Huts\n\nGull Hut\n\nThe hut is red.\n\nTern Hut\n\nThe hut has a stove."
    assert "stove" not in str(await ask(await flan("yes"), huts, "Has Gull Hut a stove?"))


async def test_a_model_that_is_pressed_cannot_answer_from_another_sentence():
    model = await flan(lambda prompt: "unanswerable" if "unanswerable" in prompt else "£490")
    assert not await ask(model, "Your balance is £490. A late fee may be added.", "How much is the late fee?")


@pytest.mark.parametrize(
    ("text", "question", "written"),
    [
        ("Ann moved that the rent be £55. The motion fell.", "How much is the rent?", "£55"),
        ("You said that the meter is faulty. We checked. We cannot agree.", "Is the meter faulty?", "yes"),
        ("Guests think that there is a lifeguard. There is not.", "Is there a lifeguard?", "yes"),
        ("The mayor took bribes, police said.", "Did the mayor take bribes?", "yes"),
    ],
)
async def test_what_is_only_claimed_or_proposed_is_quoted_with_its_outcome(text, question, written):
    assert (await ask(await flan(written), text, question)).text == text


async def test_the_newest_mail_answers_and_an_earlier_one_is_dated():
    model = await flan(lambda prompt: re.findall(r"\w+day", prompt)[-1])
    newest = "Sorry, the launch has moved to Friday."
    mail = f"{newest}\n\nOn 3 May, Ann wrote:\n\nThe launch party is on Monday."
    assert (await ask(model, mail, "When is the launch party?")).text == "Friday"
    answer = await ask(await flan("Monday"), mail, "When is the party?")
    assert answer.quote.startswith("On 3 May, Ann wrote:")


async def test_the_biggest_is_not_the_one_with_the_highest_number():
    table = "Order,Customer,Amount\n7,Berg,£900\n8,Zhao,£40\n"
    assert "Berg" in (await ask(await flan(""), table, "What is the biggest order?", "a.csv")).quote


async def test_a_brief_document_is_read_whole_where_search_finds_nothing():
    for probability, text in ((0.9, "Zoë Núñez"), (0.3, None)):
        model = await flan("Zoe Nunez", probability=probability)
        assert (await ask(model, LEASE, "Who looks after things?", "lease.md")).text == text


async def test_without_a_sure_verdict_the_sentence_speaks_alone():
    for written, question in (
        ("it is", "Does the Landlord fix the boiler?"),
        ("yes", "Is the boiler free?"),
        ("yes", "Is the boiler the Landlord's or mine?"),
    ):
        answer = await ask(await flan(written), LEASE, question, "lease.md")
        assert answer.text == answer.quote == "The Landlord maintains the boiler."
    assert (await ask(await flan("no"), LEASE, "Must I bleed the boiler?", "lease.md")).text == answer.quote
    for probability, text in ((0.7, answer.quote), (0.95, "yes")):
        model = await flan("yes", probability=probability)
        assert (await ask(model, LEASE, "Does the Landlord fix the boiler?", "lease.md")).text == text


@pytest.mark.parametrize(
    ("question", "text", "rows"),
    [
        ("What does Tom earn?", "9,500", ["Tom"]),
        ("Who earns the most?", "Omar Haddad", ["Omar"]),
        ("What is the lowest salary in Sales?", "41,000", ["Anna"]),
        ("Who is in Sales?", "Anna Berg | Sales | 41,000\nOmar Haddad | Sales | 44,750", ["Anna", "Omar"]),
        ("What is the average salary?", None, []),
        ("Who earns more than Tom?", None, []),
        ("What is Peter's salary?", None, []),
    ],
)
async def test_a_table_is_read_a_row_at_a_time_and_compared_by_rules(question, text, rows):
    model = await flan(lambda prompt: re.search(r"Salary: ([\d,]+)", prompt)[1])
    answer = await ask(model, STAFF, question, "staff.csv")
    assert (answer.text, [row.split()[0] for row in (answer.quote or "").splitlines()]) == (text, rows)


async def test_rows_that_are_left_out_are_counted():
    table = "Name,Team,Desk\n" + "".join(f"Person {number},Sales,{number}\n" for number in range(25))
    with pytest.warns(UserWarning, match="25 rows match"):
        answer = await ask(await flan(""), table, "Who is in Sales?", "staff.csv")
    assert len(answer.quote.splitlines()) == 20


async def test_a_long_document_is_read_once_and_costs_the_model_no_more(monkeypatch):
    model = await flan("unanswerable")
    text = "\n\n".join(f"Pier {number} has a crane. " + "Boats come and go. " * 15 for number in range(100))
    await ask(model, text, "Which pier has a crane?")
    assert 0 < len(model.prompts) <= 3 and max(map(len, model.prompts)) < 150
    monkeypatch.delattr("inkhorn.tasks.reading.answer.read_outline")
    await ask(model, text, "What colour is pier 77?")
    assert "Pier 77 has" in model.tokenizer.decode(model.prompts[3])
    monkeypatch.undo()
    assert not await ask(model, "", "What colour is pier 77?")


async def test_an_excerpt_that_does_not_fit_keeps_its_likeliest_sentence():
    text = "Codes 1.2.3.4.5.6.7.8.9 apply. " * 20 + "The gate shuts at dusk."
    assert (await ask(await flan("dusk", context=90), text, "When does the gate shut?")).text == "dusk"


@pytest.mark.parametrize(
    ("question", "written", "text"),
    [
        ("When is the rent due?", "third working day", "dritten Werktag"),
        ("Wie hoch ist die Kaution für die Wohnung?", "1,900 euros", "1.900 Euro"),
        ("What does the flat have?", "a balcony", "Die Wohnung liegt im dritten Stock und hat einen Balkon."),
    ],
)
async def test_another_language_is_asked_through_translation_and_quoted_as_it_is(question, written, text):
    answer = await ask(await flan(written), GERMAN, question, translator=Dictionary())
    assert answer.text == text and text in answer.quote and answer.quote in GERMAN
    assert answer.translation == DICTIONARY[answer.quote]


async def test_what_a_translation_hides_is_found_by_the_documents_own_words():
    model, translator = await flan("unanswerable"), Dictionary()
    answer = await ask(model, GERMAN, "Was kann ich als Kaution nun tun?", translator=translator)
    assert answer.text == answer.quote == "Die Kaution beträgt 1.900 Euro."
    with pytest.warns(UserWarning, match="read in translation"):
        assert not await ask(model, GERMAN, "Gibt es hier auch eine Garage?", translator=translator)


async def test_of_a_long_document_only_the_excerpt_is_translated():
    others = (f"Im Haus Nummer {number} wohnen viele Leute, die gern im Garten sind." for number in range(90))
    text, translator = "\n\n".join([*others, GERMAN]), Dictionary()
    answer = await ask(
        await flan("1,900"), text, "Wie hoch ist die Kaution für die Wohnung?", translator=translator
    )
    assert answer.text == "1.900" and len(" ".join(translator.texts).split()) < 120


async def test_a_language_without_a_route_is_refused_by_name():
    model = await flan("made up")
    with pytest.raises(LanguageError, match="document is in Greek"):
        await ask(model, "Το λιμάνι άνοιξε ξανά τη Δευτέρα.", "When did it open?", translator=Dictionary())
    with pytest.raises(LanguageError, match="question is in Greek"):
        await ask(model, LEASE, "Πότε πληρώνεται το ενοίκιο;", translator=Dictionary())
    assert not model.prompts


@pytest.mark.parametrize(
    "given",
    [
        {"question": " ?"},
        {"question": None},
        {"question": LEASE * 3},
        {"text": 5},
        {"translator": "de"},
        {"model": None},
    ],
)
async def test_a_bad_argument_is_refused(given):
    with pytest.raises(OptionError):
        await inkhorn.ask(**{"model": await flan(""), "text": LEASE, "question": "Who pays?"} | given)


async def test_a_model_that_cannot_answer_is_refused_and_an_untrained_one_is_named():
    model = await flan("third day", name="t5-small")
    with pytest.warns(UserWarning, match="t5-small answers even where"):
        assert await ask(model, LEASE, "When is the rent due?")
    model.manifest.family = "marian"
    with pytest.raises(ModelError, match="does not answer questions"):
        await ask(model, LEASE, "When is the rent due?")


def test_a_question_is_told_apart_and_put_as_the_document_would():
    assert all(
        map(
            is_closed,
            ["Can I smoke?", "If I leave early, do I pay?", "Isn't it due?", "When I go, is it repaid?"],
        )
    )
    assert not any(map(is_closed, ["Who pays?", "If it breaks, who is liable?", "Canada has what?"]))
    assert readdressed("When do I get my key?", "Tenant") == "When does the Tenant get the key?"
    assert readdressed("Why was my claim refused?", None) == "Why was your claim refused?"
    assert readdressed("Am I covered?", None) == "Are you covered?"
    assert readdressed("When did World War I end?", None) == "When did World War I end?"


def test_a_span_has_the_written_words_and_never_another_number():
    generator = random.Random(6)
    for _ in range(300):
        words = generator.choices(["rent", "Zoë", "950", "1,900", "-5", "(net)", "due,", "12%"], k=12)
        start = generator.randrange(10)
        text, written = " ".join(words), " ".join(words[start : start + 3])
        spans = find_spans(written.upper(), text)
        assert any(written.strip("(),") in text[slice(*each)] for each in spans), (written, text)
        assert not find_spans(f"{written} 951", text)
