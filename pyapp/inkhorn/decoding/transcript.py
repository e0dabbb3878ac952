"""What the caller hears about one prompt: chunks as its tokens settle, and then the result."""

from dataclasses import replace

from inkhorn.decoding.options import Feature
from inkhorn.decoding.prompts import EncodedPrompt
from inkhorn.decoding.results import Chunk, Result
from inkhorn.decoding.search import Hypothesis, Search, SearchContext
from inkhorn.decoding.text import UNFINISHED, Detokenizer
from inkhorn.decoding.values import Phrase
from inkhorn.tracing import span


class Transcript:
    def __init__(self, context: SearchContext, prompt: EncodedPrompt) -> None:
        self.result: Result | None = None
        self._context = context
        self._index = prompt.index
        self._forced_length = prompt.max_new_tokens if context.settings.forced_eos_token_id else None
        self._detokenizer = Detokenizer(context.tokenizer)
        self._sent = Hypothesis()
        self._sent_text: list[str] = []
        self._held = ""  # may be the start of a stop string

    def update(self, search: Search) -> Chunk | None:
        with span("detokenize", "text"):
            return self._news(search) if search.running else self._finish(search)

    def _news(self, search: Search) -> Chunk | None:
        settled = search.settled()
        tokens = list(settled.tokens[len(self._sent.tokens) :])
        if not tokens:
            return None
        text = self._held + self._detokenizer.add(tokens)
        safe = self._context.stop_strings.safe_length(text)
        self._sent, self._held = settled, text[safe:]
        self._sent_text.append(text[:safe])
        return Chunk(text[:safe], tokens, self._index)

    def so_far(self) -> Result:
        """A cancelled result is what has gone into chunks, and no more."""
        return self._result(self._sent, "".join(self._sent_text))

    def _finish(self, search: Search) -> Chunk:
        returned = search.finished[: self._context.settings.num_return_sequences]
        first, *others = (self._result(one, self._text(one)) for one in returned)
        self.result = replace(first, runners_up=tuple(others))
        text = first.text[sum(map(len, self._sent_text)) :]
        return Chunk(text, first.token_ids[len(self._sent.tokens) :], self._index, first.finish_reason)

    def _text(self, hypothesis: Hypothesis) -> str:
        text = self._context.tokenizer.decode(hypothesis.tokens)
        if grammar := self._context.grammar:
            grammar.check(hypothesis.tokens)
        if hypothesis.finish_reason == "stop":
            return self._context.stop_strings.cut(text)
        is_cut = hypothesis.finish_reason == "length" and not grammar
        return text.removesuffix(UNFINISHED) if is_cut else text

    def _result(self, hypothesis: Hypothesis, text: str) -> Result:
        tokens, total = hypothesis.tokens, sum(hypothesis.logprobs, 0.0)
        wanted = self._context.settings.logprobs
        ranked = hypothesis.finish_reason and Feature.BEAMS in self._context.strategy.features
        hurried = hypothesis.finish_reason and self._context.grammar and hypothesis.states[-1].hurried
        was_made_to_end = hypothesis.finish_reason == "end" and len(tokens) == self._forced_length
        return Result(
            text=text,
            token_ids=list(tokens),
            finish_reason="length" if hurried or was_made_to_end else hypothesis.finish_reason or "cancelled",
            score=hypothesis.score if ranked else total if wanted else None,
            logprobs=list(hypothesis.logprobs) if wanted else None,
            confidence=total / max(len(tokens), 1),
            confidences=tuple(hypothesis.logprobs),
            constraints_met=all(
                any(_has(tokens, one) for one in either) for either in self._context.constraints
            ),
        )


def _has(tokens: Phrase, phrase: Phrase) -> bool:
    return any(tokens[start : start + len(phrase)] == phrase for start in range(len(tokens)))
