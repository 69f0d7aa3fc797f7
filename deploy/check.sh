#!/usr/bin/env bash
# Checks the Compose files and the systemd unit, and starts nothing. `make lint` runs it, with docker-compose on PATH.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A copy, so that the example stands in for an operator's own .env.
cd "$(dirname "$0")"
cp compose*.yaml "$work"
cp example.env "$work/.env"
# systemd-analyze wants the program to exist.
sed 's|^ExecStart=/usr/local/bin/sotto |ExecStart=/bin/true |' sotto.service >"$work/sotto.service"
cd "$work"

export POSTGRES_PASSWORD=example MODEL_FILE=./model.gguf PULL_POLICY=never
for hardware in '' nvidia amd mac; do
  for extras in '' gitea postgres 'gitea postgres'; do
    for offline in '' offline; do
      files=compose.yaml
      for overlay in $hardware $extras $offline; do
        files+=":compose.$overlay.yaml"
      done
      if ! COMPOSE_FILE=$files docker-compose config --quiet; then
        echo "with COMPOSE_FILE=$files" >&2
        exit 1
      fi
    done
  done
done

if ! command -v systemd-analyze >/dev/null; then
  echo "systemd-analyze is not installed, so sotto.service was not checked"
  exit
fi
# A misspelt key draws only a warning.
if ! said=$(systemd-analyze verify ./sotto.service 2>&1) || [[ $said == *sotto.service* ]]; then
  echo "$said" >&2
  exit 1
fi
