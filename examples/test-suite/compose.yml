# Umavez beside your application:  docker compose run --rm app; docker compose down --volumes
services:
  # Replace this with your own service, and keep its environment and depends_on.
  app:
    image: docker.io/library/node:22-slim
    volumes:
      - ./node:/app:ro
    working_dir: /app
    command: [node, --test]
    environment:
      UMAVEZ_URL: http://umavez:8080
      UMAVEZ_ADMIN_TOKEN: admin_test_demo
    depends_on:
      umavez:
        condition: service_healthy

  umavez:
    # A checkout of Umavez, or its git URL.
    build: ${UMAVEZ_SOURCE:-../..}
    pull_policy: build
    environment:
      UMAVEZ_ADMIN_TOKEN: admin_test_demo
      UMAVEZ_API_KEY: sk_test_demo
      UMAVEZ_WEBHOOK_SECRET: whsec_dW1hdmV6LWRlbW8td2ViaG9vay1zZWNyZXQtMDAwMDE=
      UMAVEZ_PUBLIC_URL: http://umavez:8080
      UMAVEZ_EPHEMERAL: "true"
    # For the console, on a free port. The credentials above are public, so keep it on 127.0.0.1.
    ports:
      - 127.0.0.1::8080
    # The image has the same check, but Podman drops it.
    healthcheck:
      test: [CMD, umavez, health]
      interval: 1s
      retries: 60
