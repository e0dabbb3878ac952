"""The way from one language to another, and the models at hand in which it is found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from inkhorn.api import Model
from inkhorn.errors import LanguageError, ModelError
from inkhorn.languages.codes import base_code, describe_language, known_code
from inkhorn.tasks.translation.leg import Leg


@dataclass(frozen=True)
class Route:
    legs: tuple[Leg, ...]

    @property
    def to(self) -> str:
        return self.legs[-1].to

    @property
    def source(self) -> str:
        return source_language(self.legs[0].model)

    @property
    def direct(self) -> Leg:
        """The one leg that reads the source and writes the target."""
        [leg] = self.legs
        return leg

    @property
    def setting(self) -> str:
        """Equal where a cached translation is still right."""
        return ", then ".join(leg.setting for leg in self.legs)

    @property
    def new_tokens(self) -> int:
        return sum(leg.new_tokens for leg in self.legs)


def source_language(model: Model) -> str:
    return base_code(model.manifest.tasks.source_language or "en")


class Catalog:
    """The models at hand, best first."""

    def __init__(self, models: Sequence[Model]) -> None:
        self._names = " or ".join(model.manifest.name for model in models)
        self._offers = [(model, code) for model in models for code in model.manifest.tasks.translate]

    def has_route(self, to: str | None, source: str | None = None) -> bool:
        return bool(self._fitting(to, source))

    def route(self, to: str | None, options: Mapping[str, Any], source: str | None = None) -> Route:
        """Through the first model that has the pair. The target needs no naming if there is only one."""
        if not self._offers:
            raise ModelError(f"{self._names} does not translate. Use a T5, FLAN-T5 or Opus-MT model.")
        fitting = self._fitting(to, source)
        if not fitting:
            raise self._refusal(to, source)
        if to is None and len(targets := dict.fromkeys(code for _, code in fitting)) > 1:
            raise LanguageError(
                f"Say which language to translate to. {self._names} knows {', '.join(targets)}."
            )
        return Route((Leg(*fitting[0], options),))

    def _fitting(self, to: str | None, source: str | None) -> list[tuple[Model, str]]:
        """Of a model's "pt" and "pt_BR", the one that was asked for comes first."""
        fitting = [
            (model, code)
            for model, code in self._offers
            if (to is None or base_code(code) == base_code(to))
            and (source is None or source_language(model) == base_code(source))
        ]
        exact = str(to).lower().replace("_", "-")
        return sorted(fitting, key=lambda offer: offer[1].lower().replace("_", "-") != exact)

    def _refusal(self, to: str | None, source: str | None) -> LanguageError:
        sources = list(dict.fromkeys(source_language(model) for model, _ in self._offers))
        targets = ", ".join(dict.fromkeys(code for _, code in self._offers))
        asked = [
            f"{way} {describe_language(each)}"
            for way, each in (("from", source), ("to", to))
            if each is not None
        ]
        start, end = (
            known_code(sources[0] if source is None else source),
            known_code("en" if to is None else to),
        )
        if not (start and end):
            advice = "Name a language by its code, such as de or pt-BR."
        elif start == end and (source is None or to is None):
            advice = (
                "That takes a model of the pair, such as Helsinki-NLP/opus-mt-de-en for German to English."
            )
        elif start == end:
            advice = "The two are the same language."
        else:
            advice = f"That takes a model of the pair: look for Helsinki-NLP/opus-mt-{start}-{end}."
        return LanguageError(
            f"{self._names} cannot translate {' '.join(asked)}. It knows {targets}, "
            f"from {' and '.join(map(describe_language, sources))}. {advice}"
        )
