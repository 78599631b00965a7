import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve_docs.text import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The plain words. Two-part", "plain word twopart two part"),
        ("`ade.maeSetVar(x)`", "ademaesetvar ade maesetvar mae set var x"),
        ("auth.refresh_token", "authrefreshtoken auth refreshtoken refresh token"),
        ("HTTPServer URLs std::io", "httpserv http server url stdio std io"),
        ("Café cafe\u0301 ＡＢ Привет", "caf caf ab привет"),
        ("用API加锁的顺序。好", "用 api 加锁 顺序 好"),
        ("C++17, C# and .NET, not C or net", "c++ 17 c# .net c net"),
        ("ASP.NET count++ example.net", "asp .net count examplenet exampl net"),
    ],
)
def test_terms(text, expected):
    assert words.terms(text) == expected.split()


@pytest.mark.parametrize(
    "forms",
    [
        "cache caches cached caching",
        "retry retries retried retrying",
        "run runs running",
        "simulate simulated simulation simulations simulator",
        "converge converges convergence",
        "class classes",
        "add adds added adding",
        "optimize optimise optimizing optimization",
    ],
)
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len(set(map(words.stem, forms.split()))) == 1


@pytest.mark.parametrize("pair", ["string str", "comment com", "server serve", "status statue"])
def test_other_words_do_not(pair):
    assert len(set(map(words.stem, pair.split()))) == 2


def test_words_as_typed():
    assert words.split_words("Set max_age, 会话ได้ 2") == ["Set", "max_age", *"会话ได้", "2"]


@given(st.text())
def test_any_text_is_split_without_loss_and_gives_clean_terms(text):
    assert "".join(words.split_losslessly(text)) == text
    assert all(term.split() == [term] for term in words.terms(text))
