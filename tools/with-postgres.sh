#!/bin/sh
# Runs a command with that major version of PostgreSQL first on PATH, where gateways and tests find it.
# It takes Debian's package if that is installed, and else conda-forge's. `umavez` must be on PATH.
#
#   tools/with-postgres.sh 17 cargo test
set -eu
major=$1
shift

programs=/usr/lib/postgresql/$major/bin
if [ ! -x "$programs/postgres" ]; then
    # Under root the server runs as another user, who may be unable to enter the checkout.
    prefix=/var/tmp/umavez-postgresql-$major-$(id -u)
    programs=$prefix/bin
    if [ ! -O "$prefix" ] || [ ! -x "$programs/postgres" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "Install the package postgresql-$major, or put micromamba on PATH, which can install it." >&2
            exit 1
        fi
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "postgresql=$major"
    fi
fi

# Only the server is linked, so that nothing else of that installation hides a program on PATH.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
ln -s "$programs/postgres" "$scratch/postgres"
PATH=$scratch:$PATH

# A gateway passes over programs that it cannot run, and the command would then test another version.
chmod 755 "$scratch"
# shellcheck disable=SC2016 # The inner shell expands it.
found=$(env TMPDIR="$scratch" UMAVEZ_URL= \
    umavez exec -- sh -c 'cat "$TMPDIR"/umavez-pg-*/data/postgres/PG_VERSION')
if [ "$found" != "$major" ]; then
    echo "A gateway starts PostgreSQL $found, and not the one in $programs." >&2
    exit 1
fi
"$@"
