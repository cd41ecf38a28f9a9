import pytest

from stylechange.zlatkova2018.cleaning import normalize_text, normalize_token


def test_normalize_text_replaces_urls_and_long_numbers_idempotently():
    once = normalize_text("Bug 123456 of 2018: https://example.org/1234567")
    assert once == "Bug _number_ of 2018: _url_" == normalize_text(once)


@pytest.mark.parametrize(
    "token, tokens",
    [
        ("=====", ["_run_"]),
        ("/usr/local/bin", ["_path_"]),
        ("C:\\Users\\é\\notes", ["_path_"]),
        ("/ˈpærəɡrɑːf/", ["_sounds_"]),
        ("once-in-a-lifetime", ["_split_", "once", "in", "a", "lifetime"]),
        ("zqxv-vxqz-qzvx-the", ["zqxv-vxqz-qzvx-the"]),
        ("x" * 51, ["_long_"]),
    ],
)
def test_normalize_token_applies_first_matching_rule(token, tokens):
    assert normalize_token(token) == tokens
