# docker compose up                  one gateway, at http://localhost:8080
# docker compose --profile team up   also a second one, and a proxy over both at http://localhost:8081
#
# It needs Compose 2. The default credentials are public, so the ports are published on 127.0.0.1 alone.
# Set any UMAVEZ_* value below in the environment or in a .env file, but for the database's URL.
name: umavez

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options:
      max-size: 10m
      max-file: "3"

x-gateway: &gateway
  <<: *service
  # Both gateways run this one image, so that two versions never share the database.
  image: ${COMPOSE_PROJECT_NAME:-umavez}-gateway
  environment:
    # A URL that is set for a gateway on the host would mean something else in here.
    UMAVEZ_DATABASE_URL: postgres://umavez:umavez@postgres/umavez
    UMAVEZ_PUBLIC_URL: ${UMAVEZ_PUBLIC_URL:-http://localhost:${UMAVEZ_PORT:-8080}}
    UMAVEZ_API_KEY: ${UMAVEZ_API_KEY:-sk_test_demo}
    UMAVEZ_ADMIN_TOKEN: ${UMAVEZ_ADMIN_TOKEN:-admin_test_demo}
    UMAVEZ_WEBHOOK_SECRET: ${UMAVEZ_WEBHOOK_SECRET:-whsec_dW1hdmV6LWRlbW8td2ViaG9vay1zZWNyZXQtMDAwMDE=}
    UMAVEZ_WEBHOOK_URL: ${UMAVEZ_WEBHOOK_URL:-}
    UMAVEZ_ALLOW_HOST: ${UMAVEZ_ALLOW_HOST:-}
    UMAVEZ_PROFILE_LISTEN: ${UMAVEZ_PROFILE_LISTEN:-}
    UMAVEZ_TLS_LISTEN: ${UMAVEZ_TLS_LISTEN:-}
    UMAVEZ_LEASE_SECONDS: ${UMAVEZ_LEASE_SECONDS:-}
    UMAVEZ_LOG: ${UMAVEZ_LOG:-}
    UMAVEZ_LOG_FORMAT: ${UMAVEZ_LOG_FORMAT:-}
  # Lets a webhook reach an application on the host, on Linux too.
  extra_hosts:
    - host.docker.internal:host-gateway
  # For the TLS certificate and temporary files. The payments are in PostgreSQL's volume.
  volumes:
    - gateway-files:/data
  # The image has the same check, but Podman drops it.
  healthcheck:
    test: [CMD, umavez, health]
    interval: 2s
    timeout: 5s
    retries: 15
    start_period: 30s
  # Time to finish the requests in flight.
  stop_grace_period: 40s
  read_only: true
  cap_drop: [ALL]

services:
  gateway:
    <<: *gateway
    build: .
    # Otherwise `up` would go on running the old build after a `git pull`.
    pull_policy: build
    ports:
      - 127.0.0.1:${UMAVEZ_PORT:-8080}:8080
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    <<: *service
    image: docker.io/library/postgres:17
    # A failed statement's error can quote its values, so errors go to the gateway and not to the log.
    command: [postgres, -c, log_min_messages=log, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: umavez
      POSTGRES_PASSWORD: umavez
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image first runs a temporary server that listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=umavez]
      interval: 2s
      retries: 60

  gateway-2:
    <<: *gateway
    profiles: [team]
    # The first gateway builds the image.
    pull_policy: never
    depends_on:
      gateway:
        condition: service_started

  proxy:
    <<: *service
    image: docker.io/library/haproxy:3.2
    profiles: [team]
    volumes:
      - ./deploy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    ports:
      - 127.0.0.1:${UMAVEZ_PROXY_PORT:-8081}:8080
    depends_on:
      gateway:
        condition: service_healthy
      gateway-2:
        condition: service_healthy

volumes:
  data:
  gateway-files:
