"""English wordings that do not mean what their words say."""

from inkhorn.languages.english_senses import INTO_FRENCH, INTO_GERMAN
from inkhorn.languages.language import Pitfalls

_OWNERS = "my|your|his|her|its|our|their"
_PHRASAL_VERBS = """
    ask _ out, back down, back out, back _ up, blow _ up, break down, break in, break into, break out,
    break up, bring _ about, bring _ forward, bring _ up, call _ back, call for, call _ off, calm down,
    carry on, catch on, catch up, cheer _ up, chip in, come across, come along, come by, come down with,
    come round, come up, copy _ in, count on, cover for, cut back, cut down, cut _ off, do without,
    draw _ up, drop by, drop in, drop _ off, drop out, end up, fall apart, fall behind, fall for, fall out,
    fall through, figure _ out, fill in for, follow up, get along, get away, get back to, get by, get off,
    get on, get over, get rid, get through, get up, give _ away, give in, go ahead, go down, go off, go on,
    go over, go through, hand _ in, hand _ out, hand _ over, hang on, hang out, hang up, hold on, hold _ up,
    keep up, kick off, knock _ down, lay _ off, leave _ out, let _ down, let _ off, look after, look into,
    look out, look _ up, make out, make _ up, mess _ up, mix _ up, move in, move on, move out, opt in,
    opt out, pass away, pass _ on, pass out, pay off, phase _ out, pick _ up, plug _ in, point _ out,
    pull over, pull through, put _ away, put _ back, put _ down, put _ off, put _ on, put _ out,
    put _ through, put _ up, reach out, rip _ off, roll _ out, rule _ out, run into, run low, run out,
    run over, see _ off, see to, sell out, set off, set out, settle down, settle in, show off, show up,
    shut up, sign off, sort _ out, stand by, stand for, stand in, stand out, stay in, stay up, step down,
    stick to, take after, take _ back, take _ off, take _ on, take _ out, take _ over, take _ up,
    tear _ down, tell _ off, throw up, top _ up, try _ on, turn _ down, turn _ in, turn out, turn up,
    use _ up, watch out, wear off, wear out, wind _ up, work out, wrap _ up, write _ off
"""
_EXPRESSIONS = """
    after all, all set, as is, at all costs, at fault, at short notice, at stake, back and forth,
    bear in mind, bear with, behind schedule, bound to, break even, by all means, by heart, by no means,
    by the way, call it a day, catch a cold, change one's mind, come in handy, cut corners, do the trick,
    down payment, due date, fed up, feel free, feel like, for good, for now, for the time being,
    get dressed, get hold of, get lost, get the hang, give _ a call, give _ a hand, give _ a lift,
    give _ a ring, give _ notice, give way, good to go, hard feelings, have a look, have a word,
    hit the road, hold the line, in arrears, in charge, in due course, in full, in good time, in lieu,
    in no time, in store, in the long run, in the red, in touch, in vain, keep an eye, keep _ clear,
    keep _ posted, keep track, last but not least, learn the ropes, lose one's temper, make do,
    make ends meet, make it, make sense, make one's mind, mind the, mind your, miss the boat, never mind,
    next of kin, no longer than, no way, none of one's business, off duty, off sick, on average, on board,
    on call, on duty, on hold, on leave, on one's own, on one's way, on purpose, on sale, on the house,
    on the spot, on top of, once in a while, out of breath, out of date, out of hand, out of hours,
    out of luck, out of office, out of order, out of pocket, out of print, out of reach, out of service,
    out of stock, out of the blue, out of the question, out of town, out of work, be out of, pay attention,
    piece of cake, play it by ear, pull one's leg, right away, ring a bell, run late, see eye to eye,
    short of, sleep on it, so far, take a break, take a seat, take care, take effect, take it easy,
    take one's time, take turns, time off, touch base, under the weather, under way, up to date, up to you,
    used to, wear and tear, while stocks last, with regard
"""

ENGLISH_PITFALLS = Pitfalls(
    expressions=f"{_PHRASAL_VERBS}, {_EXPRESSIONS}",
    unlikely_senses={"de": INTO_GERMAN, "fr": INTO_FRENCH},
    endings=("s", "es", "d", "ed", "ing"),
    irregular="""
        be am is are was were, bear bore borne, blow blew blown, break broke broken, bring brought,
        carry carries carried, catch caught, come came, copy copies copied, do did done, draw drew drawn,
        fall fell fallen, feel felt, get got gotten, give gave given, go went gone, hang hung, have has had,
        hold held, keep kept, lay laid, leave left, lose lost, make made, pay paid, ring rang rung, run ran,
        see saw seen, sell sold, show shown, sleep slept, stand stood, stick stuck, take took taken,
        tear tore torn, tell told, throw threw thrown, try tries tried, wear wore worn, wind wound,
        write wrote written
    """,
    placeholders={
        "_": rf"(?:(?:me|you|him|her|it|us|them|this|that|(?:the|an?|{_OWNERS})(?: [a-z]+){{1,2}}) )?",
        "one's": f"(?:{_OWNERS}) ",
    },
)
