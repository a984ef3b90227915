# Copy this to .github/workflows/. Put the repository that publishes your releases of Umavez in place
# of OWNER/umavez, and its version in place of 0.2.0.
name: Payments

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    services:
      # The job's steps start once it is healthy.
      umavez:
        image: ghcr.io/OWNER/umavez:0.2.0
        ports:
          - 127.0.0.1:8080:8080
        env:
          UMAVEZ_ADMIN_TOKEN: admin_test_demo
          UMAVEZ_API_KEY: sk_test_demo
        # Lets a webhook reach the job at host.docker.internal.
        options: --add-host host.docker.internal:host-gateway
    steps:
      - uses: actions/checkout@v5
      - run: node --test

  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/umavez@v0.2.0
        with:
          profile: intents
          command: node buy.mjs
          junit: umavez-check.xml
