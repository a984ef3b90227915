"""Clients with the provider's address in their code reach the sandbox, and meet its faults as they do directly."""

import pytest

from contract.sdks.hosts.rig import EXEC, PIX_CLIENTS, URL, Trace, gateway, trace


@pytest.mark.parametrize("fault", ["drop_response", "truncate_response"])
@pytest.mark.parametrize("name", PIX_CLIENTS)
def test_a_broken_connection_is_the_same_as_directly(name, fault):
    direct = trace(PIX_CLIENTS[name], {"DIRECT_URL": f"{URL}/pix"}, fault)
    assert direct.lines[0].startswith("error") and direct.lines[1:] == ["200"] and direct.requests == 2
    assert trace(EXEC + PIX_CLIENTS[name], fault=fault) == direct


@pytest.mark.parametrize("name", ["curl", "node-fetch"])
def test_with_no_interception_it_reaches_nothing(name):
    missed = trace(PIX_CLIENTS[name])
    assert [line.split()[0] for line in missed.lines] == ["error"] * 3 and missed.requests == 0


@pytest.mark.parametrize(
    "parent",
    [
        ["node", "-e", "child_process.spawn(process.argv[1], process.argv.slice(2), { stdio: 'inherit' })"],
        ["node", "-e", "child_process.execSync(process.argv.slice(1).join(' '), { stdio: 'inherit' })"],
        ["python", "-c", "import os, subprocess, sys; subprocess.run(sys.argv[1:], env=dict(os.environ))"],
    ],
    ids=["node", "node-sync", "python"],
)
def test_a_program_that_the_command_starts_is_intercepted_too(parent):
    assert trace(EXEC + parent + PIX_CLIENTS["curl"]) == Trace(["201"], 1)


@pytest.mark.parametrize("exceptions", ["*", ".com.br", "localhost, NyxPag.com.br:443"])
@pytest.mark.parametrize("name", ["curl", "python-httpx"])
def test_the_users_proxy_exceptions_never_lead_to_the_provider(name, exceptions):
    assert trace(EXEC + PIX_CLIENTS[name], {"NO_PROXY": exceptions}) == Trace(["201"], 1)


def test_serve_speaks_tls_under_the_providers_name(tmp_path, monkeypatch):
    with gateway("--tls-listen", "127.0.0.1:0", "--tls-dir", str(tmp_path)) as tls:
        monkeypatch.setenv("UMAVEZ_URL", tls["url"])
        # It stands for a network alias.
        (tmp_path / ".curlrc").write_text(f'connect-to = "::{tls["TLS"].removeprefix("https://")}"\n')
        alias = {"CURL_HOME": str(tmp_path)}
        trusting = alias | {"CURL_CA_BUNDLE": tls["CA"]}
        for fault in ["drop_response", "truncate_response"]:
            direct = trace(PIX_CLIENTS["curl"], {"DIRECT_URL": f"{tls['url']}/pix"}, fault)
            assert trace(PIX_CLIENTS["curl"], trusting, fault) == direct and direct.requests == 2

        untrusted = Trace(["error 60"] * 3, 0)
        assert trace(PIX_CLIENTS["curl"], alias) == untrusted
        assert trace(PIX_CLIENTS["curl"], trusting | {"DIRECT_URL": "https://shop.test"}) == untrusted
