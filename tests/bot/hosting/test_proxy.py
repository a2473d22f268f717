import pytest

from fixbook.hosting.proxy import http_proxy
from fixbook_kb.problems import BadInput


def test_a_socks_proxy_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("https_proxy", "socks5://jo:hunter2@127.0.0.1:1080")
    monkeypatch.setenv("no_proxy", "inside.example")
    with pytest.raises(BadInput, match="https_proxy names a SOCKS proxy") as refusal:
        http_proxy("https://outside.example/a")
    assert "hunter2" not in str(refusal.value)
    assert http_proxy("https://inside.example/a") is http_proxy("https://127.0.0.1/a") is None
