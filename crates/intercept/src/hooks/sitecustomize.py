"""Loaded through PYTHONPATH. It turns each connection to a provider towards Umavez's relay.

Modules are patched as the program imports them, because gevent must be the first to load `ssl`.
"""

# The patches pass on whatever they are given.
# ruff: noqa: ANN401

from __future__ import annotations

import _socket
import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from typing import Any

FOLDER = os.path.dirname(__file__)
with open(os.path.join(FOLDER, "settings.json"), encoding="utf-8") as file:
    SETTINGS = json.load(file)

# A lookup gives the relay's port, but some clients keep only the address and connect to it on port 443.
# This address reaches loopback, and `connect` can tell it from a call to the user's own server there.
STAND_IN = "0.0.0.0"
RELAY = ("127.0.0.1", SETTINGS["port"])


def is_provider(host: object) -> bool:
    name = host.decode("latin-1") if isinstance(host, bytes) else str(host)
    return name.lower().split(":")[0].rstrip(".") in SETTINGS["hosts"]


def patch_socket(socket: Any) -> None:
    connect = socket.socket.connect

    def connect_to_relay(self: Any, address: Any) -> None:
        connect(self, RELAY if address == (STAND_IN, 443) else address)

    socket.socket.connect = connect_to_relay


def patch_ssl(ssl: Any) -> None:
    """Adds our CA wherever a client loads its own, as Stripe's SDK does from a file that it ships."""
    load = ssl.SSLContext.load_verify_locations

    def load_ours_too(self: Any, *args: Any, **kwargs: Any) -> None:
        load(self, *args, **kwargs)
        load(self, SETTINGS["caFile"])

    ssl.SSLContext.load_verify_locations = load_ours_too


def patch_urllib(request: Any) -> None:
    """Keeps requests off every proxy for a provider: through one, urllib3 may resend a POST."""
    bypass = request.proxy_bypass
    request.proxy_bypass = lambda host, *rest: is_provider(host) or bypass(host, *rest)


def patch_requests(utils: Any) -> None:
    """The same for its other hosts, unless our proxy is the way to the user's own."""
    if not SETTINGS["hasUsersProxy"]:
        utils.proxy_bypass = lambda host: True


PATCHES = {"socket": patch_socket, "ssl": patch_ssl, "urllib.request": patch_urllib, "requests.utils": patch_requests}


class PatchingFinder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in PATCHES else None
        if spec is not None:
            loader: Any = spec.loader
            run = loader.exec_module

            def run_and_patch(module: Any) -> None:
                run(module)
                PATCHES[name](module)

            loader.exec_module = run_and_patch
        return spec


def install() -> None:
    resolve = _socket.getaddrinfo

    def getaddrinfo(host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> Any:
        if is_provider(host):
            # aiohttp sets this flag, which finds no IPv4 address on a machine that has only loopback.
            flags &= ~_socket.AI_ADDRCONFIG
            return resolve(STAND_IN, SETTINGS["port"], _socket.AF_INET, type, proto, flags)
        return resolve(host, port, family, type, proto, flags)

    _socket.getaddrinfo = getaddrinfo
    sys.meta_path.insert(0, PatchingFinder)
    for name, patch in PATCHES.items():
        if name in sys.modules:
            patch(sys.modules[name])


def run_users_own() -> None:
    """Python loads only the first `sitecustomize` on its path, which is this one."""
    spec = PathFinder.find_spec("sitecustomize", [each for each in sys.path if each != FOLDER])
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


install()
run_users_own()
