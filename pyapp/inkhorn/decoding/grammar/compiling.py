"""From an option to its machine. A model keeps its vocabulary's tables and its latest machines."""

import json
import re
import reprlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from inkhorn.decoding.grammar.characters import UNICODE, intersection, plainest
from inkhorn.decoding.grammar.effort import Effort
from inkhorn.decoding.grammar.machine import Machine
from inkhorn.decoding.grammar.patterns import Automaton, compile_pattern
from inkhorn.decoding.grammar.schema import SchemaGrammar
from inkhorn.decoding.grammar.strings import Language, Text
from inkhorn.decoding.grammar.symbols import OneOf, Stack
from inkhorn.decoding.grammar.vocabulary import Vocabulary
from inkhorn.decoding.options import Settings
from inkhorn.decoding.text import TokenTexts
from inkhorn.errors import OptionError

SUBJECTS = {"json_schema": "The JSON schema", "regex": "The regular expression", "choices": "The choices"}
_MACHINES_KEPT = 4
_JSON_SPACING = re.compile(r'("(?:\\.|[^"\\])*"?)[ \t\n\r]*|[ \t\n\r]*([][{},:])[ \t\n\r]*')


class _Compiler:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.machine = lru_cache(_MACHINES_KEPT)(self._machine)

    def _machine(self, option: str, as_json: str, prefix: str) -> Machine:
        build = {"json_schema": self._schema, "regex": self._regex, "choices": self._choices}[option]
        written = _JSON_SPACING.sub(r"\1\2", prefix.lstrip(" \t\n\r")) if option == "json_schema" else prefix
        machine = Machine(
            build(json.loads(as_json)), self._vocabulary, written.encode(errors="surrogatepass")
        )
        if (closing := machine.start.closing) is None:
            if prefix:
                raise OptionError(
                    f"{SUBJECTS[option]} cannot be met by a text that starts with {reprlib.repr(prefix)}. "
                    "Change grammar_prefix."
                )
            if option == "regex" and re.fullmatch(r"/.*/[a-z]*", json.loads(as_json)):
                raise OptionError(f"{SUBJECTS[option]} matches no text. Leave out the slashes around it.")
            raise OptionError(
                f"{SUBJECTS[option]} matches no text that this model can write."
                + " Its texts never start with a space." * self._vocabulary.drops_first_space
            )
        self._check_writable(closing.decode(), SUBJECTS[option])
        return machine

    def _schema(self, schema: Any) -> Stack:
        grammar = SchemaGrammar(schema)
        self._check_writable(grammar.characters, SUBJECTS["json_schema"])
        return grammar.start

    def _regex(self, pattern: str) -> Stack:
        effort = Effort(SUBJECTS["regex"])
        automaton = compile_pattern(pattern, effort, effort.subject)
        if (alphabet := self._vocabulary.alphabet) != UNICODE:
            used = {chars for moves in automaton.moves for chars, _ in moves}
            writable = {chars: intersection(chars, alphabet) for chars in used}
            self._check_writable((plainest(chars) for chars in used if not writable[chars]), effort.subject)
            moves = [[(writable[chars], to) for chars, to in moves] for moves in automaton.moves]
            automaton = Automaton(moves, automaton.final)
        return (Text(Language(automaton, effort)),)

    def _choices(self, choices: list[str]) -> Stack:
        vocabulary, known = self._vocabulary, set[str]()
        for choice in choices:
            subject = f"The choice {reprlib.repr(choice)}"
            self._check_writable(set(choice) - known, subject)
            known.update(choice)
            starts_blank = vocabulary.drops_first_space and "" < choice[:1] <= " "
            if starts_blank or (vocabulary.drops_last_space and choice[-1:].isspace()):
                raise OptionError(f"{subject} has a space at one end, which this model drops. Leave it out.")
        return (OneOf({choice.encode() for choice in choices}),)

    def _check_writable(self, characters: Iterable[str], subject: str) -> None:
        spell = self._vocabulary.spell
        lacking = [one for one in sorted(set(characters)) if not spell(one.encode(errors="ignore"))]
        if lacking:
            raise OptionError(
                f"{subject} needs {' and '.join(map(repr, lacking[:4]))}, which this model's vocabulary "
                "cannot write. Use another model, such as HuggingFaceTB/SmolLM2-135M-Instruct."
            )


_COMPILERS: WeakKeyDictionary[TokenTexts, _Compiler] = WeakKeyDictionary()


def machine_for(option: str, settings: Settings, texts: TokenTexts) -> Machine:
    if texts not in _COMPILERS:
        _COMPILERS[texts] = _Compiler(Vocabulary(texts.tokenizer, texts.size))
    return _COMPILERS[texts].machine(option, json.dumps(getattr(settings, option)), settings.grammar_prefix)
