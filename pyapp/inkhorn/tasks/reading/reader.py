"""A model reads one English excerpt, and points at the words that answer a question."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from inkhorn.api import Model
from inkhorn.decoding.results import Result
from inkhorn.errors import ModelError, OptionError
from inkhorn.model.directions import can_answer, is_flan
from inkhorn.tasks.chat.template import open_chat_template
from inkhorn.tasks.reading.preprocess import fold_accents

_GUARDED = (
    '{text}\n\nAnswer this question about the text. If it is unanswerable, say "unanswerable". {question}'
)
_PLAIN = "{text}\n\nAnswer this question with words from the text. {question}"
_CLOSED = '{text}\n\nBased on the text above, answer yes, no or "it is not possible to tell". {question}'
_OF_T5 = "question: {question} context: {text}"
_ANSWER_TOKENS = 40
# The model leans towards yes, and a wrong yes is the worse error.
_SURE = {"yes": 0.9, "no": 0.6}


class Reply(NamedTuple):
    text: str  # empty if the excerpt does not say
    probability: float  # of its first token, which decides between an answer and none


class ExcerptReader:
    def __init__(self, model: Model, encode: Callable[[str], list[int]]) -> None:
        self._model, self._encode = model, encode
        self.is_trained = is_flan(model.manifest)  # to say that a text has no answer
        self._is_t5 = not self.is_trained and model.manifest.tasks.chat_template is None

    async def point(self, texts: Sequence[str], question: str, *, insist: bool = False) -> Reply:
        """With `insist`, the model is not told that it may give up."""
        form = _OF_T5 if self._is_t5 else _GUARDED if self.is_trained and not insist else _PLAIN
        result = await self._generate(form, texts, question, _ANSWER_TOKENS)
        text = result.text.strip()
        return Reply("" if re.match(r"\W*unanswerable", text, re.I) else text, _probability(result))

    async def judge(self, texts: Sequence[str], question: str) -> str | None:
        """Yes or no, if the model is sure."""
        if not self.is_trained:
            return None
        result = await self._generate(_CLOSED, texts, question, 2)
        verdict = result.text.strip(" .").lower()
        return verdict if _probability(result) >= _SURE.get(verdict, math.inf) else None

    def check_question(self, question: str) -> None:
        if not self.fits(["word " * 20], question):
            raise OptionError(f"The question is too long for {self._model.manifest.name}. Shorten it.")

    def fits(self, texts: Sequence[str], question: str) -> bool:
        manifest = self._model.manifest
        room = manifest.max_prompt_tokens - _ANSWER_TOKENS * (manifest.decoder_start_id is None)
        return len(self._prompt(_GUARDED, texts, question)) + 8 <= room  # the other forms are about as long

    def _prompt(self, form: str, texts: Sequence[str], question: str) -> list[int]:
        # A model reads a line break as a space, so a heading or an item gets a full stop.
        text = " ".join(each + "." * each[-1:].isalnum() for each in texts)
        return self._encode(fold_accents(form.format(text=text, question=question), self._model.tokenizer))

    async def _generate(self, form: str, texts: Sequence[str], question: str, tokens: int) -> Result:
        return await self._model.generate(
            self._prompt(form, texts, question),
            max_new_tokens=tokens,
            num_beams=1,
            do_sample=False,
            logprobs=True,
        )


async def open_reader(model: Model) -> ExcerptReader:
    tasks, tokenizer = model.manifest.tasks, model.tokenizer
    if not can_answer(model.manifest):
        raise ModelError(f"{model.manifest.name} does not answer questions. Use google/flan-t5-base.")
    if tasks.chat_template is None:
        return ExcerptReader(model, lambda prompt: tokenizer.encode(prompt, plain=True))
    template = await open_chat_template(tasks, tokenizer)
    return ExcerptReader(model, lambda prompt: template.encode([{"role": "user", "content": prompt}]))


def _probability(result: Result) -> float:
    return math.exp(result.logprobs[0]) if result.logprobs else 0.0
