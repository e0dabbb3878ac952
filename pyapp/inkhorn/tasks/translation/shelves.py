"""Where a `Translator` gets a route's models: from the caller's list, from the site, or from the catalog."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from typing import Protocol

from inkhorn.api import Model
from inkhorn.errors import (
    DownloadError,
    InkhornError,
    LanguageError,
    ModelError,
    ModelWarning,
    warn_each_time,
)
from inkhorn.languages.codes import base_code, describe_language
from inkhorn.model.catalog import LISTINGS, Listing, explain_failure, explain_fallback, listings_for
from inkhorn.model.directions import directions_of
from inkhorn.model.manifest import Manifest
from inkhorn.model.routing import choose_models, find_legs, is_makeshift
from inkhorn.tasks.pool import ModelPool


class Shelf(Protocol):
    @property
    def name(self) -> str:
        """The subject of a message."""

    @property
    def remedy(self) -> str:
        """A sentence on how to add the models that "{models}" names, for the "{languages}"."""

    async def directions(self) -> list[tuple[str, str]]:
        """Each source and target that one model has, the main ones first."""

    async def has_route(self, source: str, to: str) -> bool: ...

    async def take(self, source: str, to: str, held: AsyncExitStack) -> list[Model]:
        """The models of a route that it has. They stay open as long as `held`."""


class GivenModels:
    """Only a loaded model tells its languages, so they are loaded in order until one has the pair."""

    remedy = "That takes {models}: add it to the models, or name none, and Inkhorn chooses."

    def __init__(self, models: Sequence[Model | str], pool: ModelPool[str]) -> None:
        self._models = models
        self._pool = pool
        self._manifests: dict[Model | str, Manifest] = {}

    @property
    def name(self) -> str:
        return " or ".join(manifest.name for manifest in self._manifests.values())

    async def directions(self) -> list[tuple[str, str]]:
        manifests = [await self._manifest(each) for each in self._models]
        found = [(each.source, each.target) for manifest in manifests for each in directions_of(manifest)]
        if not found:
            raise ModelError(f"{self.name} does not translate. Use a T5, FLAN-T5 or Opus-MT model.")
        return list(dict.fromkeys(found))

    async def has_route(self, source: str, to: str) -> bool:
        return bool(await self._choose(source, to))

    async def take(self, source: str, to: str, held: AsyncExitStack) -> list[Model]:
        chosen = await self._choose(source, to)
        names = [each for each in chosen if isinstance(each, str)]
        loaded = dict(zip(names, await held.enter_async_context(self._pool.using(names)), strict=True))
        return [loaded[each] if isinstance(each, str) else each for each in chosen]

    async def _choose(self, source: str, to: str) -> list[Model | str]:
        seen: dict[Model | str, Manifest] = {}
        for model in self._models:
            seen[model] = await self._manifest(model)
            chosen = choose_models(seen, source, to)
            if len(chosen) == 1 and not is_makeshift(seen[chosen[0]], source):
                break
        return chosen

    async def _manifest(self, model: Model | str) -> Manifest:
        if not isinstance(model, str):
            self._manifests[model] = model.manifest
        elif model not in self._manifests:
            async with self._pool.using([model]) as [loaded]:
                self._manifests[model] = loaded.manifest
        return self._manifests[model]


class SiteModels:
    """In a browser. The site's build has worked out the `routes`: by source and target, the models' ids."""

    name = "This site"
    remedy = "That takes {models}. Add {languages} to the --languages of `inkhorn build`."

    def __init__(self, routes: Mapping[str, Mapping[str, Sequence[str]]], pool: ModelPool[str]) -> None:
        self._routes = routes
        self._pool = pool

    async def directions(self) -> list[tuple[str, str]]:
        routes = self._routes
        return [(source, to) for source in routes for to in routes[source] if len(routes[source][to]) == 1]

    async def has_route(self, source: str, to: str) -> bool:
        return bool(self._route(source, to))

    async def take(self, source: str, to: str, held: AsyncExitStack) -> list[Model]:
        return await held.enter_async_context(self._pool.using(self._route(source, to)))

    def _route(self, source: str, to: str) -> Sequence[str]:
        targets = self._routes.get(base_code(source), {})
        related = (route for target, route in targets.items() if base_code(target) == base_code(to))
        return targets.get(to) or next(related, ())


class _UnreachableError(LanguageError, DownloadError):
    """No model at hand has the language, since none could be downloaded."""


class CatalogModels:
    """The best that is stored, which takes no connection. Else the best that the Hub gives."""

    name = "Inkhorn's catalog"
    remedy = ""

    def __init__(self, pool: ModelPool[str], *, upgrade: bool) -> None:
        self._pool = pool
        self._upgrade = upgrade
        self._chosen: dict[tuple[Listing, ...], str] = {}
        self._failures: dict[str, InkhornError] = {}  # of the latest attempt; a refusal is not tried again
        self._choosing = asyncio.Lock()

    async def directions(self) -> list[tuple[str, str]]:
        pairs = dict.fromkeys((each.source, each.target) for each in LISTINGS)
        return sorted(pairs, key=lambda pair: pair[0] != "en")

    async def has_route(self, source: str, to: str) -> bool:
        return bool(find_legs(listings_for, source, to))

    async def take(self, source: str, to: str, held: AsyncExitStack) -> list[Model]:
        legs = [tuple(leg) for leg in find_legs(listings_for, source, to)]
        async with self._choosing:
            # A leg without a fallback goes first, so that nothing is downloaded for a route that fails.
            for leg in sorted(legs, key=len):
                if leg not in self._chosen:
                    self._chosen[leg] = await self._choose(leg, held)
        return await held.enter_async_context(self._pool.using([self._chosen[leg] for leg in legs]))

    async def _choose(self, listings: Sequence[Listing], held: AsyncExitStack) -> str:
        from inkhorn.convert.cache import is_stored

        stored = [each for each in listings if not self._upgrade and is_stored(each.model)]
        failed: dict[str, InkhornError] = {}
        for listing in dict.fromkeys([*stored, *listings]):
            if error := await self._failure_of(listing.model, held):
                failed[listing.model] = error
                continue
            if failed:
                warn_each_time(ModelWarning(explain_fallback(listing, failed)))
            return listing.model
        source, to = map(describe_language, (listings[0].source, listings[0].target))
        reasons = " ".join(explain_failure(*each) for each in failed.items())
        is_offline = all(isinstance(each, DownloadError) for each in failed.values())
        raise (_UnreachableError if is_offline else LanguageError)(
            f"No model at hand translates from {source} to {to}. {reasons} "
            "Try again later, or name a model that you have, with --model or in Translator([...])."
        )

    async def _failure_of(self, model: str, held: AsyncExitStack) -> InkhornError | None:
        if isinstance(self._failures.get(model), ModelError):
            return self._failures[model]
        try:
            await held.enter_async_context(self._pool.using([model]))
        except (ModelError, DownloadError) as error:
            self._failures[model] = error
            return error
        return None
