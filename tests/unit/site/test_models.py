"""Which models a site gets, with stand-ins for their conversions."""

import warnings

import pytest

from inkhorn.errors import LanguageError, UnknownModelError
from inkhorn.model.catalog import FLAN_T5, T5_SMALL
from inkhorn.site import models
from tests.support.translating import FunctionModel

SMOLLM, OPUS = models.DEFAULT_MODELS[1], "Helsinki-NLP/opus-mt-"


@pytest.fixture
def gather(monkeypatch):
    """Gives the site's model ids, its routes and what the build said."""

    def run(sources=None, languages=None, refused="opus-mt"):
        def convert(source, precisions):
            if refused in source:
                raise UnknownModelError("Check the spelling.")
            start, targets = (
                (source[-5:-3], [source[-2:]]) if OPUS in source else ("en", ["de", "fr"] * ("t5" in source))
            )
            return models.SiteModel(source, FunctionModel(None, targets, start, source).manifest, {})

        monkeypatch.setattr(models, "_gather", convert)
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            found = models.gather_models(sources, [None], languages)
        return (
            [each.id for each in found],
            models.find_routes(found),
            " ".join(str(each.message) for each in said),
        )

    return run


def test_without_opus_mt_the_default_site_falls_back_and_says_so(gather):
    ids, routes, said = gather()
    assert ids == [T5_SMALL, SMOLLM, FLAN_T5]
    assert (routes["en"]["de"], routes["de"]["fr"]) == ([T5_SMALL], [FLAN_T5, T5_SMALL])
    assert (
        f"did not give {OPUS}de-en. So German to English uses {FLAN_T5}, whose translations are rough."
        in said
    )


def test_opus_mt_goes_first_in_each_direction_that_has_it(gather):
    ids, routes, _ = gather(refused="en-de")
    assert ids[3:] == [T5_SMALL, SMOLLM, FLAN_T5]
    assert (routes["de"]["fr"], routes["en"]["de"]) == ([f"{OPUS}de-en", f"{OPUS}en-fr"], [T5_SMALL])


def test_named_models_come_alone_and_languages_add_only_what_they_lack(gather):
    assert gather([T5_SMALL]) == ([T5_SMALL], {"en": {"de": [T5_SMALL], "fr": [T5_SMALL]}}, "")
    assert gather([T5_SMALL], ["German", "en"], refused="none")[0] == [T5_SMALL, f"{OPUS}de-en"]


def test_a_missing_direction_is_said_and_a_missing_language_refused(gather):
    assert "cannot translate from English (en) to Spanish (es)" in gather(languages=["es"])[2]
    for language, message in (("zh", "Chinese.*did not give"), ("klingon", "no model for .*klingon")):
        with pytest.raises(LanguageError, match=message):
            gather(languages=[language])
