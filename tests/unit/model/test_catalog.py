from inkhorn.languages.codes import DETECTABLE, known_code
from inkhorn.model.catalog import FLAN_T5, LISTINGS, listings_for
from inkhorn.model.directions import directions_of
from inkhorn.model.routing import choose_models
from tests.support.translating import FunctionModel


def test_at_least_25_languages_go_both_ways_and_each_can_be_named_and_detected():
    sources, targets = {each.source for each in LISTINGS}, {each.target for each in LISTINGS}
    assert len(sources & targets - {"en"}) >= 25
    assert all(known_code(code) == code for code in sources | targets)
    assert sources <= set(DETECTABLE)


def test_opus_mt_comes_first_and_a_t5_is_listed_only_as_rough_and_from_18_bleu():
    for listing in LISTINGS:
        assert "opus-mt" in listings_for(listing.source, listing.target)[0].model
        assert "t5" not in listing.model or (listing.is_rough and listing.bleu >= 18)


def test_flan_t5_offers_the_listed_directions_and_gives_way_to_any_other_model_out_of_english():
    flan, small = FunctionModel(name=FLAN_T5).manifest, FunctionModel().manifest
    into_english = {each.source for each in directions_of(flan) if each.target == "en"}
    assert into_english == {each.source for each in LISTINGS if each.model == FLAN_T5}
    assert choose_models({"flan": flan, "small": small}, "de", "fr") == ["flan", "small"]
    assert choose_models({"flan": flan}, "de", "fr") == ["flan", "flan"]
