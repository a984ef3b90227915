#!/bin/sh
# Lints every shell, Lua, Python, JavaScript and TypeScript file, and checks types. Run it with `make lint`.
# tools/contract/clients imports generated code, so its types are checked by `make clients`.
set -eu
cd "$(dirname "$0")/.."

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.sh' .ci/run | xargs -0 shellcheck
files '*.lua' | xargs -0 luacheck --quiet
ruff check --config tools/pyproject.toml
ruff format --check --config tools/pyproject.toml
files '*.py' ':!tools/contract/clients' ':!examples/stripe' ':!*/test_*.py' | xargs -0 mypy --config-file tools/pyproject.toml
# Its buy.py has the name of another example's, and one run takes each name once.
mypy --config-file tools/pyproject.toml examples/stripe
eslint --config tools/eslint.config.js --max-warnings 0
tsc --project tools/tsconfig.json
tsc --project tools/tsconfig.browser.json
