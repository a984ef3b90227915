#!/bin/sh
# Installs each named program that is missing, through the system's package manager.
#
#   tools/install.sh postgres shellcheck
#
# A name is a command, or `postgres`, or the library `venv`, `php-curl` or `nss-wrapper`. See package_name
# for its package.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

# Looks where the gateway does: crates/private-postgres/src/installation.rs.
has_postgres() {
    has initdb && has postgres && return
    for dir in "$(pg_config --bindir 2>/dev/null || true)" "${CONDA_PREFIX:-/usr}/bin" /usr/bin \
        /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /usr/libexec/postgresql* /usr/local/pgsql*/bin \
        /opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin \
        /home/linuxbrew/.linuxbrew/opt/postgresql*/bin /Applications/Postgres.app/Contents/Versions/*/bin; do
        [ -x "$dir/initdb" ] && [ -x "$dir/postgres" ] && return
    done
    return 1
}

is_installed() {
    case "$1" in
        postgres) has_postgres ;;
        php-curl) php -r 'exit(function_exists("curl_init") ? 0 : 1);' 2>/dev/null ;;
        nss-wrapper) [ -z "$(env LD_PRELOAD=libnss_wrapper.so true 2>&1)" ] ;;
        venv) python3 -c 'import ensurepip' 2>/dev/null ;;
        *) has "$1" ;;
    esac
}

package_manager() {
    for candidate in apt-get dnf zypper pacman apk brew; do
        has "$candidate" && echo "$candidate" && return
    done
    echo none
}

package_name() {
    case "$1:$2" in
        postgres:dnf | postgres:zypper) echo postgresql-server ;;
        postgres:brew) echo postgresql@17 ;;
        postgres:*) echo postgresql ;;
        shellcheck:dnf | shellcheck:zypper) echo ShellCheck ;;
        ip:dnf) echo iproute ;;
        ip:*) echo iproute2 ;;
        luacheck:apt-get) echo lua-check ;;
        venv:apt-get) echo python3-venv ;;
        venv:*) echo python3 ;;
        java:apt-get) echo default-jre-headless ;;
        java:dnf | java:zypper) echo java-21-openjdk-headless ;;
        java:pacman) echo jre-openjdk-headless ;;
        java:apk) echo openjdk21-jre-headless ;;
        javac:apt-get) echo default-jdk-headless ;;
        javac:dnf | javac:zypper) echo java-21-openjdk-devel ;;
        javac:pacman) echo jdk-openjdk ;;
        javac:apk) echo openjdk21-jdk ;;
        java:brew | javac:brew) echo openjdk ;;
        musl-gcc:apt-get) echo musl-tools ;;
        php:apt-get | php:dnf) echo php-cli ;;
        nss-wrapper:apt-get) echo libnss-wrapper ;;
        nss-wrapper:*) echo nss_wrapper ;;
        bwrap:*) echo bubblewrap ;;
        npm:brew) echo node ;;
        *) echo "$1" ;;
    esac
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

install_package() {
    case "$2" in
        apt-get)
            # One broken source fails the update, though the others may well have the package.
            as_root apt-get update -qq || true
            as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$1"
            ;;
        dnf) as_root dnf install -y "$1" ;;
        zypper) as_root zypper --non-interactive install "$1" ;;
        pacman) as_root pacman -S --needed --noconfirm "$1" ;;
        apk) as_root apk add "$1" ;;
        brew) brew install "$1" ;;
    esac
}

for program in "$@"; do
    is_installed "$program" && continue
    manager=$(package_manager)
    package=$(package_name "$program" "$manager")
    if [ "$manager" != none ]; then
        echo "$program is missing: installing the package $package with $manager." >&2
        install_package "$package" "$manager" && is_installed "$program" && continue
    fi
    echo "Could not install $program. Install the package $package yourself and put its programs on PATH." >&2
    if [ "$program" = postgres ]; then
        echo "To run without it, set UMAVEZ_DATABASE_URL to a server that you have, or use docker compose up." >&2
    fi
    exit 1
done
