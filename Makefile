# The queries are checked against crates/postgres/.sqlx, never against a DATABASE_URL in your shell.
export SQLX_OFFLINE := true

# The folder of the `umavez` that the checks run.
BIN ?= $(or $(CARGO_TARGET_DIR),target)/debug
VENV := target/venv
# Puts that binary and the pinned tools on the PATH of a command.
TOOLS := PATH="$(abspath $(BIN)):$(CURDIR)/$(VENV)/bin:$(CURDIR)/node_modules/.bin:$(CURDIR)/target/tools/bin:$$PATH"
WITH_GATEWAY := $(TOOLS) scripts/with-gateway.sh

.DEFAULT_GOAL := help
.PHONY: help run test lint lint-rust lint-scripts lint-config openapi openapi-check sqlx contract clients \
	schemathesis checkers docs-test examples browser-tests torture bench dist install-test build tools postgres

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# A gateway that is given a database needs no PostgreSQL of its own.
run: $(if $(UMAVEZ_DATABASE_URL)$(findstring --database-url,$(ARGS)),,postgres) ## Start the gateway; options go in ARGS="--ephemeral"
	cargo run --locked --bin umavez -- serve $(ARGS)

test: postgres ## Run the tests; a filter goes in ARGS
	cargo test --locked --workspace $(ARGS)

lint: lint-rust lint-scripts lint-config ## Run every linter and type checker

lint-rust:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings

lint-scripts: tools
	@scripts/install.sh shellcheck luacheck
	$(TOOLS) scripts/lint-scripts.sh

lint-config:
	$(TOOLS) scripts/lint-config.sh

openapi: ## Write the OpenAPI documents to openapi/
	scripts/openapi.sh write

openapi-check: ## Fail if openapi/ differs from the code
	scripts/openapi.sh check

sqlx: postgres ## Check the SQL and rewrite crates/postgres/.sqlx
	scripts/prepare-queries

contract: ## Test every rule on a running gateway: URL=http://localhost:8080 ADMIN_TOKEN=admin_test_demo
	@scripts/install.sh python3
	@python3 -m contract.rules

clients: build tools ## Generate clients with three generators, type-check them and run them
	@scripts/install.sh java
	$(WITH_GATEWAY) contract/clients/run.sh

schemathesis: build tools ## Fuzz all four APIs from their documents; options go in ARGS="--seed 7"
	$(WITH_GATEWAY) python -m contract.fuzz $(ARGS)

checkers: build tools ## Have outside libraries read our webhooks, QR images, BR Codes and boletos
	$(WITH_GATEWAY) sh -c 'pytest --quiet contract/checkers && node --test --test-reporter=spec contract/checkers/*.test.mjs'

docs-test: build tools ## Run the commands in the README and docs/, on port 8080; pages go in ARGS
	@scripts/install.sh curl jq
	$(TOOLS) python -m contract.pages $(ARGS)

examples: postgres ## Put the example clients through `umavez check`
	scripts/examples.sh

browser-tests: postgres ## Test the console in headless Chromium
	scripts/browser-tests.sh

torture: postgres ## Kill gateways and PostgreSQL under load, then audit; options go in ARGS
	scripts/torture.sh $(ARGS)

bench: postgres ## Measure a release build against its baselines; options go in ARGS
	scripts/bench.sh $(ARGS)

dist: ## Build a release archive in dist/
	scripts/dist.sh

install-test: postgres ## Install from git and from an archive, and try each binary
	scripts/install-test.sh

# With the tests' features, so that nothing is compiled twice.
build: postgres
	cargo build --locked --workspace --bins --tests

tools: $(VENV)/installed node_modules/.package-lock.json

$(VENV)/installed: requirements-dev.txt
	@scripts/install.sh python3 venv
	python3 -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

node_modules/.package-lock.json: package-lock.json
	@scripts/install.sh npm
	npm ci --silent

postgres:
	@scripts/install.sh postgres
