# Copy this to .github/workflows/, and set the repository variables UMAVEZ_GIT_URL and UMAVEZ_COMMIT.
name: Payments

on: [push, pull_request]

permissions:
  contents: read

jobs:
  payments:
    # This image has rustup and PostgreSQL's programs.
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5

      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/umavez
          key: umavez-${{ runner.os }}-${{ runner.arch }}-${{ vars.UMAVEZ_COMMIT }}
      - name: Install Umavez
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          GIT_URL: ${{ vars.UMAVEZ_GIT_URL }}
          COMMIT: ${{ vars.UMAVEZ_COMMIT }}
        run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 install --locked --git "$GIT_URL" --rev "$COMMIT" umavez

      - name: Start Umavez
        run: |
          umavez serve --ephemeral >umavez.log 2>&1 &
          timeout 60 sh -c 'until umavez health; do sleep 1; done'

      # Your own tests and your own payment command.
      - run: node --test
      - run: umavez check --profile intents --junit umavez-check.xml -- node buy.mjs

      - run: cat umavez.log
        if: ${{ failure() }}
