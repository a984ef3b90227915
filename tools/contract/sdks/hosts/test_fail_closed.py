"""A client that interception misses reaches nothing, and is noticed. A mock stands for the provider."""

import os
import socket
import sys
from dataclasses import dataclass

import pytest

from contract import sandbox
from contract.sdks.hosts.rig import EXEC, PIX_CLIENTS, URL, run

NAME = "api.stripe.com"
MOCK = "127.0.0.9"
CHECK = ["umavez", "check", "--url", URL, "--admin-token", sandbox.DEMO_ADMIN_TOKEN, "--intercept", "--profile", "pix"]
CHECK += ["--scenario", "response_lost"]

# The user namespace leaves it no privilege, whoever runs the tests.
USERS = {"root": [], "ordinary": ["unshare", "--map-user=1000", "--map-group=1000"]}
NO_NAMESPACES = [
    "unshare",
    "--map-root-user",
    "sh",
    "-c",
    'echo 0 >/proc/sys/user/max_mnt_namespaces && exec "$@"',
    "sh",
]

# Each takes a host and a port. None reads HTTPS_PROXY.
PYTHON = "import http.client, sys; http.client.HTTPSConnection(*sys.argv[1:], timeout=1).connect()"
NODE = "https.get({ host: process.argv[1], port: process.argv[2], timeout: 1000 }).on('timeout', process.exit)"
RUBY = "Net::HTTP.start(ARGV[0], ARGV[1], use_ssl: true, open_timeout: 1)"
JAVA = """class Call { public static void main(String[] words) throws Exception {
    var call = new java.net.URL("https", words[0], Integer.parseInt(words[1]), "/").openConnection();
    call.setReadTimeout(1000);
    call.connect();
} }"""
MISSED = {
    "python-path": ["env", "PYTHONPATH=.", sys.executable, "-c", PYTHON],
    "python-isolated": [sys.executable, "-I", "-c", PYTHON],
    "node-options": ["env", "NODE_OPTIONS=--no-warnings", "node", "-e", NODE],
    "java": ["java", "Call.java"],
    "ruby": ["ruby", "-rnet/http", "-e", RUBY],
    "no-variables": ["env", "-i", sys.executable, "-c", PYTHON],
}


@dataclass
class Provider:
    listener: socket.socket
    # These words run a command on a system whose hosts file leads the provider's name to the mock.
    system: list[str]
    address: list[str]

    def was_reached(self):
        try:
            self.listener.accept()[0].close()
        except BlockingIOError:
            return False
        return True


@pytest.fixture
def provider(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Call.java").write_text(JAVA)
    (tmp_path / "hosts").write_text(f"127.0.0.1 localhost\n{MOCK} shop.test {NAME.upper()} {NAME}. # mine\n")
    system = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount --bind hosts /etc/hosts && exec "$@"', "sh"]
    with socket.create_server((MOCK, 0)) as listener:
        listener.setblocking(False)
        yield Provider(listener, system, [NAME, str(listener.getsockname()[1])])


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("name", MISSED)
def test_a_missed_client_reaches_nothing_and_is_named(name, user, provider):
    client = MISSED[name] + provider.address
    run(provider.system + client)
    assert provider.was_reached()

    result = run([*provider.system, *USERS[user], *EXEC, "sh", "-c", '"$@"; true', "sh", *client])
    assert not provider.was_reached()
    assert result.returncode == 125 and f"called {NAME}" in result.stderr, result


@pytest.mark.parametrize("user", USERS)
def test_a_check_in_which_only_the_second_call_is_missed_does_not_pass(user, provider):
    first = " ".join(PIX_CLIENTS["curl"])
    command = ["sh", "-c", f'{first} || exit; "$@"; true', "sh", *MISSED["python-isolated"], *provider.address]
    result = run([*provider.system, *USERS[user], *CHECK, "--", *command])
    assert result.returncode == 2 and f"called {NAME}" in result.stderr and not provider.was_reached(), result

    passed = run([*provider.system, *USERS[user], *CHECK, "--", *PIX_CLIENTS["curl"]])
    assert passed.returncode == 0 and "not guaranteed" not in passed.stdout, passed


def test_a_client_that_does_not_trust_the_certificate_is_noticed():
    result = run([*EXEC, "sh", "-c", f"env -u CURL_CA_BUNDLE -u SSL_CERT_FILE curl https://{NAME}; true"])
    assert result.returncode == 125 and "did not accept" in result.stderr, result


@pytest.mark.parametrize("user", USERS)
def test_a_worker_does_not_outlive_exec(user, provider):
    worker = 'ln -s $$ worker; while [ ! -e exited ]; do sleep 0.05; done; exec "$@"'
    script = '(setsid sh -c "$0" sh "$@" >/dev/null 2>&1 &); until [ -L worker ]; do sleep 0.05; done'
    command = ["sh", "-c", script, worker, *MISSED["python-isolated"], *provider.address]
    result = run([*provider.system, *USERS[user], *EXEC, *command])
    is_running = os.path.exists(f"/proc/{os.readlink('worker')}")
    os.mkdir("exited")
    assert result.returncode == 0 and not is_running, result


def test_every_way_to_look_the_name_up_ends_on_loopback_and_other_names_stay(provider, tmp_path):
    # This system never reads its hosts file, and has a daemon that would answer for it.
    (tmp_path / "nsswitch.conf").write_text("passwd: files\nhosts:\tdns [!SUCCESS=return] files\n")
    setup = "mount --bind nsswitch.conf /etc/nsswitch.conf && mount -t tmpfs none /var/run"
    setup += ' && mkdir /var/run/nscd && touch /var/run/nscd/socket && exec "$@"'
    script = f"""import os, socket
for name, family in ("{NAME}", 0), ("{NAME}.", 0), ("{NAME.upper()}", socket.AF_INET6), ("shop.test", 0):
    print(*{{each[4][0].removeprefix("::ffff:") for each in socket.getaddrinfo(name, 443, family)}})
print(os.listdir("/var/run/nscd"))"""
    result = run([*provider.system, "sh", "-c", setup, "sh", *EXEC, sys.executable, "-I", "-c", script])
    *dead_ends, other, daemon = result.stdout.splitlines()
    assert len(dead_ends) == 3 and len(set(dead_ends)) == 1, result
    assert dead_ends[0].startswith("127.") and MOCK not in dead_ends[0] and (other, daemon) == (MOCK, "[]")


@pytest.mark.parametrize(
    ("variable", "client"),
    [
        ("http_proxy", [*MISSED["ruby"], NAME, "443"]),
        ("http_proxy", ["curl", "--max-time", "5", f"http://{NAME}/"]),
        ("ALL_PROXY", ["env", "-u", "https_proxy", "-u", "HTTPS_PROXY", "curl", "--max-time", "5", f"https://{NAME}/"]),
    ],
)
def test_the_users_proxy_is_no_way_out(variable, client, provider):
    proxy = {variable: f"http://{MOCK}:{provider.address[1]}"}
    run(client, proxy)
    assert provider.was_reached()
    run(EXEC + client, proxy)
    assert not provider.was_reached()


def test_the_command_is_given_no_key_that_looks_live():
    live = {"A": "sk_live_abc1", "B": " rk_live_abc1\r", "C": "APP_USR-1-abc1", "D": '{"key": "nyx_live_abc1"}'}
    others = {"E": "sk_test_abc1", "F": "/srv/task_live_abc1"}
    names = "echo $A$B$C$D$E$F"
    result = run([*EXEC, "sh", "-c", names], live | others)
    assert result.stdout == "".join(others.values()) + "\n"
    assert all(f"not given {name}," in result.stderr for name in live) and "abc1" not in result.stderr

    checked = run([*CHECK, "--", "sh", "-c", names], live | others)
    assert result.stdout in checked.stdout and " sk_live_abc1" not in checked.stdout, checked


def test_with_no_namespace_it_says_so_and_refuses_to_run_beside_a_live_key(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    (tmp_path / ".env").write_text("# KEY=sk_live_abc1\nKEY=sk_test_abc1\n")
    (tmp_path / ".env.example").write_text("KEY=sk_live_yours\n")
    passed = run([*NO_NAMESPACES, *CHECK, "--", *PIX_CLIENTS["curl"]])
    assert passed.returncode == 0 and "interception misses not guaranteed" in passed.stdout, passed

    (tmp_path / ".env.local").write_text('export KEY="sk_live_abc1"\r\n', encoding="utf-16")
    for command, code in [(EXEC, 125), ([*CHECK, "--"], 2)]:
        refused = run([*NO_NAMESPACES, *command, "touch", "ran"])
        assert refused.returncode == code and ".env.local" in refused.stderr and "abc1" not in refused.stderr, refused
        assert not os.path.exists("ran")
    assert run([*EXEC, "true"]).returncode == 0
