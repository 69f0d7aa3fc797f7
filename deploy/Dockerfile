# From the repository's root: docker build -f deploy/Dockerfile -t sotto:local .
FROM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN GOFLAGS=-trimpath make build VERSION="$VERSION"

# Debian 12 has git 2.39, which the tests run on.
FROM debian:12-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends bubblewrap ca-certificates curl git tini \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 10001 sotto \
 && useradd --uid 10001 --gid sotto --home-dir /var/lib/sotto --no-create-home --shell /usr/sbin/nologin sotto \
 && install -d -m 700 -o sotto -g sotto /var/lib/sotto /var/cache/sotto
COPY --from=build /src/bin/sotto /usr/local/bin/sotto

USER 10001:10001
ENV SOTTO_LISTEN=:8080 SOTTO_DATA_DIR=/var/lib/sotto SOTTO_CACHE_DIR=/var/cache/sotto
VOLUME ["/var/lib/sotto", "/var/cache/sotto"]
EXPOSE 8080

# Liveness only: a restart would not bring back a model or a forge. With TLS, the certificate is not for 127.0.0.1.
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
  CMD curl --fail --silent --show-error --insecure --noproxy '*' "http${SOTTO_TLS_CERT_FILE:+s}://127.0.0.1:${SOTTO_LISTEN##*:}/healthz" || exit 1

# tini reaps the helpers that a cancelled git leaves behind.
ENTRYPOINT ["tini", "--", "sotto"]
CMD ["serve"]
