FROM rust:1.95-bookworm AS build
WORKDIR /src
ENV SQLX_OFFLINE=true
COPY Cargo.toml Cargo.lock ./
COPY crates crates
COPY migrations migrations
# The cache mounts keep the compiled dependencies between builds. Our own sources are touched, because
# cargo goes by file times, and a checkout can be older than what the cache holds.
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,id=umavez-target,target=/src/target,sharing=locked \
    find crates migrations -type f -exec touch {} + \
    && cargo build --locked --release --bin umavez \
    && cp target/release/umavez umavez

FROM debian:bookworm-slim
# The certificates are for webhooks to https URLs.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin umavez
COPY LICENSE-MIT LICENSE-APACHE /usr/share/doc/umavez/
COPY --from=build /src/umavez /usr/local/bin/umavez
USER 10001
# The image holds no PostgreSQL and no credentials: docker-compose.yml shows the variables to set.
ENV UMAVEZ_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s CMD ["umavez", "health"]
ENTRYPOINT ["umavez"]
CMD ["serve"]
