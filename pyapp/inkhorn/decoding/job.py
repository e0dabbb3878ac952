"""One call's settings bound to a model, and each prompt's own limits."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkhorn.decoding.rules import Rules
from inkhorn.decoding.settings import Phrase, Settings
from inkhorn.decoding.stop_strings import StopStrings
from inkhorn.decoding.words import Vocabulary, forced_phrases
from inkhorn.errors import OptionError
from inkhorn.model.interface import Traits


@dataclass(frozen=True)
class Request:
    index: int  # the prompt's place in the batch
    prompt: Phrase
    prefix: Phrase  # what the decoder reads before it writes: the prompt, or its start token
    min_new_tokens: int
    max_new_tokens: int
    draft: Phrase


class Job:
    """What all prompts of a call share."""

    def __init__(self, settings: Settings, traits: Traits, vocabulary: Vocabulary, pad_id: int) -> None:
        self.settings = settings
        self.traits = traits
        self.pad_id = pad_id
        self.tokenizer = vocabulary.tokenizer
        self.constraints = forced_phrases(settings, self.tokenizer)
        self.stop_strings = StopStrings(settings.stop_strings, self.tokenizer)
        self.rules = Rules(settings, vocabulary)

    def request(
        self, index: int, prompt: Phrase, draft: Sequence[int] = (), cap: int | None = None
    ) -> Request:
        settings, start_id = self.settings, self.traits.decoder_start_id
        prefix = prompt if start_id is None else (start_id,)
        most = settings.max_new_tokens
        if most is None and settings.max_length is not None:
            most = settings.max_length - len(prefix)
            if most < 1:
                raise OptionError(
                    f"max_length={settings.max_length} leaves no room after the {len(prefix)} that the "
                    "decoder starts from. Raise it, or use max_new_tokens."
                )
        most = min(
            limit for limit in (most, cap, self.traits.max_positions - len(prefix)) if limit is not None
        )
        least = (
            settings.min_length - len(prefix) if settings.min_new_tokens is None else settings.min_new_tokens
        )
        return Request(index, prompt, prefix, least, most, tuple(draft))
