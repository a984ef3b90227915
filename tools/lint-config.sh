#!/bin/sh
# Checks the GitHub workflows and the compose files. It needs no Docker engine.
set -eu
cd "$(dirname "$0")/.."

ACTIONLINT_VERSION=1.7.12
COMPOSE_VERSION=5.5.1
tools=$PWD/target/tools

has() { command -v "$1" >/dev/null 2>&1; }

# Debian has no actionlint, and only the first generation of compose.
if ! has actionlint || ! { has docker-compose || docker compose version >/dev/null 2>&1; }; then
    if ! has micromamba; then
        echo "Put actionlint and docker compose on PATH, or micromamba, which can install them." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$tools" --channel conda-forge \
        "actionlint=$ACTIONLINT_VERSION" "docker-compose=$COMPOSE_VERSION"
    PATH=$tools/bin:$PATH
fi

compose() {
    if has docker-compose; then docker-compose "$@"; else docker compose "$@"; fi
}

actionlint .github/workflows/*.yml examples/test-suite/github-actions.yml
compose --file docker-compose.yml --profile team config --quiet
compose --file examples/test-suite/compose.yml --file examples/test-suite/compose.hosts.yml config --quiet
