# It needs BuildKit, which is the default from Docker 23 and Compose 2, or Podman 4.
FROM docker.io/library/rust:1.95-bookworm AS build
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

FROM docker.io/library/debian:trixie-slim
# PostgreSQL's major version is pinned, because a volume outlives the image and no other can open it.
# The certificates are for webhooks to https URLs, curl for a command under `umavez check`, nss_wrapper
# for a --user that has no name, and tini for the processes that a killed command leaves behind.
# Any user may write in /data, so that --user works with a new volume.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl libnss-wrapper postgresql-common tini \
    && echo 'create_main_cluster = false' >>/etc/postgresql-common/createcluster.conf \
    && apt-get install -y --no-install-recommends postgresql-17 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin umavez \
    && mkdir --mode=1777 /data /data/umavez-tls
COPY LICENSE-MIT LICENSE-APACHE /usr/share/doc/umavez/
COPY --from=build /src/umavez /usr/local/bin/umavez
USER 10001
# All that it writes goes under /data. UMAVEZ_DATA_DIR stays unset, since it excludes UMAVEZ_DATABASE_URL.
ENV UMAVEZ_LISTEN=0.0.0.0:8080 XDG_DATA_HOME=/data TMPDIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=2s --timeout=5s --retries=15 --start-period=30s CMD ["umavez", "health"]
ENTRYPOINT ["tini", "-s", "--", "umavez"]
CMD ["serve"]
