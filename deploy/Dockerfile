# From the repository's root: docker build -f deploy/Dockerfile -t sotto:local .
FROM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN GOFLAGS=-trimpath make build VERSION="$VERSION"

# The static analysers, at the versions that the tests run on. All but PMD come from their own makers.
FROM golang:1.26.8-bookworm AS go-analysers
ENV CGO_ENABLED=0 GOBIN=/analysers
# Go knows staticcheck@2026.1 as v0.7.0.
RUN go install honnef.co/go/tools/cmd/staticcheck@v0.7.0 \
 && go install github.com/securego/gosec/v2/cmd/gosec@v2.30.0 \
 && go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

# These wheels hold programs that need no Python to run.
FROM python:3.12-slim-bookworm AS pypi-analysers
RUN pip install --no-cache-dir --only-binary :all: --no-deps --prefix /analysers \
  ruff==0.16.9 zizmor==1.23.1 squawk-cli==2.70.0

FROM node:26-bookworm-slim AS npm-analysers
RUN npm install --global --ignore-scripts --prefix /analysers oxlint@1.97.0

FROM mambaorg/micromamba:2.5.0 AS pmd
RUN micromamba create --yes --override-channels --channel conda-forge --no-deps --prefix /tmp/pmd pmd=7.19.0

FROM hadolint/hadolint:v2.15.1 AS hadolint
FROM koalaman/shellcheck:v0.11.0 AS shellcheck

# Debian 12 has git 2.39, which the tests run on.
FROM debian:12-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
    bubblewrap ca-certificates curl git libatomic1 openjdk-17-jre-headless tini \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 10001 sotto \
 && useradd --uid 10001 --gid sotto --home-dir /var/lib/sotto --no-create-home --shell /usr/sbin/nologin sotto \
 && install -d -m 700 -o sotto -g sotto /var/lib/sotto /var/cache/sotto
# staticcheck and gosec need Go, oxlint needs Node, and PMD needs Java.
COPY --from=go-analysers /usr/local/go /usr/local/go
COPY --from=go-analysers /analysers/ /usr/local/bin/
COPY --from=pypi-analysers /analysers/bin/ /usr/local/bin/
COPY --from=npm-analysers /usr/local/bin/node /usr/local/bin/
COPY --from=npm-analysers /analysers/ /usr/local/
COPY --from=hadolint /bin/hadolint /usr/local/bin/
COPY --from=shellcheck /bin/shellcheck /usr/local/bin/
COPY --from=pmd --chown=0:0 /tmp/pmd/libexec/pmd /usr/local/lib/pmd
ENV PATH="$PATH:/usr/local/go/bin:/usr/local/lib/pmd/bin"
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
