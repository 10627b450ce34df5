from engine.registry import STRATEGIES
from tests.shop import train


def test_every_strategy_is_enabled_trained_served_and_drawn(api, admin):
    refusal = api("POST", "catalogs/shop/conversations/", {"strategy": "ear"}, 409)["error"]["message"]
    assert "Enable it in the training settings" in refusal

    train("shop", *(f"--enable={name}" for name in STRATEGIES))

    for name in STRATEGIES:
        conversation = api.look_for("p53", api.start(user="u1", strategy=name))
        page = admin.get(f"/dashboard/conversations/{conversation['id']}/?turn=1").text
        assert len(api.results(conversation)) == 10
        assert f'<span class="badge">{name}</span>' in page
        assert 'data-figure="belief"' in page


def test_retraining_trains_only_what_is_enabled(catalog):
    catalog.change(strategies=["rfcr-plus", "popular"])

    files = train("shop").versions.first().checksums

    assert {name.removesuffix(".safetensors") for name in files} == {
        "layout",
        "graph",
        "texts",
        "precedents",
        "probe-precedents",
        "taste",
        "probe-taste",
        "opinions",
        "probe-opinions",
        "learned",
        "popularity",
    }


def test_a_rollback_past_the_default_strategy_keeps_serving(api, admin):
    train("shop", "--enable=popular").change(strategy="popular")

    admin.post("/admin/catalogs/shop/training/versions/1/activate/")

    assert api.start()["strategy"] == "rfcr-plus"
    api("POST", "catalogs/shop/conversations/", {"strategy": "qrec"}, 409)
