"""The way from one language to another, and the models at hand in which it is found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from inkhorn.api import Model
from inkhorn.errors import ModelError, OptionError
from inkhorn.languages.tables import find_language
from inkhorn.tasks.translation.leg import Leg


@dataclass(frozen=True)
class Route:
    legs: tuple[Leg, ...]

    @property
    def to(self) -> str:
        return self.legs[-1].to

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


class Catalog:
    """The models at hand, best first."""

    def __init__(self, models: Sequence[Model]) -> None:
        self._names = " or ".join(model.manifest.name for model in models)
        self._offers = [(model, code) for model in models for code in model.manifest.tasks.translate]

    def route(self, to: str | None, options: Mapping[str, Any]) -> Route:
        """Through the first model that writes the language, which needs no naming if there is only one."""
        if not self._offers:
            raise ModelError(f"{self._names} does not translate. Use a T5, FLAN-T5 or Opus-MT model.")
        targets = dict.fromkeys(code for _, code in self._offers)
        known = ", ".join(targets)
        if to is None and len(targets) > 1:
            raise OptionError(f"Say which language to translate to. {self._names} knows {known}.")
        for model, code in self._offers:
            if to is None or code.lower() == find_language(str(to)).code:
                return Route((Leg(model, code, options),))
        raise OptionError(f"{self._names} cannot translate to the language {to!r}. It knows {known}.")
