"""What is not a call to a provider goes on as it did: other hosts, the user's proxy, CA, hooks and settings."""

import socket
import ssl
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from contract.sdks.hosts.rig import EXEC, PIX_CLIENTS, Trace, run, trace

# On loopback, but not among the addresses that are always kept off a proxy.
SHOP = "127.0.0.2"

GETTERS = {
    "curl": ["curl", "-sS"],
    "php": ["php", "-r", "curl_exec(curl_init($argv[1]));"],
    "node": ["node", "-e", "fetch(process.argv[1]).then((reply) => reply.text()).then(console.log)"],
    "python": [sys.executable, "-c", "import requests, sys; print(requests.get(sys.argv[1]).text)"],
}


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "4")
        self.end_headers()
        self.wfile.write(b"shop")


class UsersProxy(Shop):
    def do_GET(self):
        self.server.tunnels.append((self.path, self.headers["Proxy-Authorization"]))
        super().do_GET()

    def do_CONNECT(self):
        self.server.tunnels.append((self.path, self.headers["Proxy-Authorization"]))
        with socket.create_connection((SHOP, self.path.split(":")[1])) as shop:
            self.send_response(200)
            self.end_headers()
            threading.Thread(target=pump, args=(shop, self.connection), daemon=True).start()
            pump(self.connection, shop)


def pump(source, sink):
    try:
        while chunk := source.recv(65536):
            sink.sendall(chunk)
    except OSError:
        pass


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Its address, and the variables that trust its certificate."""
    folder = tmp_path_factory.mktemp("shop")
    certificate, key = str(folder / "shop.pem"), str(folder / "shop.key")
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=shop -addext"
    run([*make.split(), f"subjectAltName=IP:{SHOP}", "-out", certificate, "-keyout", key]).check_returncode()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = ThreadingHTTPServer((SHOP, 0), Shop)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with serving(server):
        yield f"{SHOP}:{server.server_port}", {"CURL_CA_BUNDLE": certificate, "NODE_EXTRA_CA_CERTS": certificate}


@pytest.fixture
def proxy():
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), UsersProxy)) as server:
        server.tunnels = []
        server.variables = {"HTTPS_PROXY": f"http://ana:secret@127.0.0.1:{server.server_port}"}
        yield server


@pytest.mark.parametrize("name", GETTERS)
def test_another_host_is_reached_under_its_own_certificate(name, shop):
    address, trust = shop
    command = [*EXEC, *GETTERS[name], f"https://{address}/"]
    assert run(command, trust).stdout.strip() == "shop"
    assert "shop" not in run(command).stdout


@pytest.mark.parametrize("name", ["curl", "python"])
def test_the_users_proxy_still_carries_other_hosts_but_for_its_exceptions(name, shop, proxy):
    address, trust = shop
    command = [*EXEC, *GETTERS[name], f"https://{address}/"]
    for exceptions in ["", SHOP, "*"]:
        assert run(command, trust | proxy.variables | {"NO_PROXY": exceptions}).stdout.strip() == "shop"
        assert proxy.tunnels == [(address, "Basic YW5hOnNlY3JldA==")]


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
def test_the_users_proxy_still_carries_plain_http(variable, proxy):
    url = "http://shop.test/a?b=c"
    assert run([*EXEC, *GETTERS["curl"], url], {variable: proxy.variables["HTTPS_PROXY"]}).stdout == "shop"
    assert proxy.tunnels == [(url, "Basic YW5hOnNlY3JldA==")]


@pytest.mark.parametrize("name", ["curl", "node-https", "python-requests"])
def test_the_users_proxy_never_hears_of_a_provider(name, proxy):
    assert trace(EXEC + PIX_CLIENTS[name], proxy.variables) == Trace(["201"], 1)
    assert proxy.tunnels == []


def test_a_proxy_that_is_named_in_the_code_is_still_used(shop, proxy):
    address, trust = shop
    script = "import sys, urllib.request as u; u.build_opener(u.ProxyHandler({'https': sys.argv[1]})).open(sys.argv[2])"
    command = [sys.executable, "-c", script, proxy.variables["HTTPS_PROXY"], f"https://{address}/"]
    run(EXEC + command, {"SSL_CERT_FILE": trust["CURL_CA_BUNDLE"]}).check_returncode()
    assert len(proxy.tunnels) == 1


def test_node_sees_only_the_users_own_proxy(proxy):
    command = [*EXEC, "node", "-p", "process.env.https_proxy ?? process.env.HTTPS_PROXY"]
    assert run(command).stdout.strip() == "undefined"
    assert run(command, proxy.variables).stdout.strip() == proxy.variables["HTTPS_PROXY"]


@pytest.mark.parametrize(
    ("name", "variable", "value", "file", "text"),
    [
        ("python-urllib", "PYTHONPATH", "{}", "sitecustomize.py", "print('own')"),
        ("node-fetch", "NODE_OPTIONS", '--require "{}/own.cjs"', "own.cjs", "console.log('own')"),
        ("php", "PHP_INI_SCAN_DIR", ":{}", "own.php", '<?php echo "own\\n";'),
    ],
)
def test_the_users_own_hook_still_runs_in_a_folder_with_any_name(name, variable, value, file, text, tmp_path):
    folder = tmp_path / "Área de trabalho"
    folder.mkdir()
    (folder / file).write_text(text)
    (folder / "own.ini").write_text(f'auto_prepend_file="{folder}/own.php"')
    variables = {variable: value.format(folder), "TMPDIR": str(folder)}
    assert trace(EXEC + PIX_CLIENTS[name], variables) == Trace(["own", "201"], 1)
