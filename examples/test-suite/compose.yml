# Umavez beside your application:  docker compose run --rm app
services:
  # Replace this with your own service, and keep its environment and depends_on.
  app:
    image: node:22-slim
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
    environment:
      UMAVEZ_DATABASE_URL: postgres://postgres:umavez@umavez-database/postgres
      UMAVEZ_ADMIN_TOKEN: admin_test_demo
      UMAVEZ_API_KEY: sk_test_demo
      UMAVEZ_WEBHOOK_SECRET: whsec_dW1hdmV6LWRlbW8td2ViaG9vay1zZWNyZXQtMDAwMDE=
    # For the console and the payers' pages. The credentials above are public, so keep it on 127.0.0.1.
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      umavez-database:
        condition: service_healthy

  umavez-database:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: umavez
    # Nothing outlives the run.
    tmpfs: [/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 1s
      retries: 60
