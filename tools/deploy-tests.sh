#!/bin/sh
# `make deploy-tests`: tests the image's arrangement, the compose files, the proxy and the action, with no
# container engine. They run with no network but loopback, where port 8080 is theirs. Options go to pytest.
set -eu
cd "$(dirname "$0")/.."

# An ordinary user's PATH often lacks the folder that has HAProxy.
PATH=$PATH:/usr/sbin
tools/install.sh bwrap curl haproxy nss-wrapper tini
exec tools/without-network.sh tools/with-gateway.sh \
    pytest --config-file tools/pyproject.toml --quiet --import-mode importlib tools/contract/deploy "$@"
