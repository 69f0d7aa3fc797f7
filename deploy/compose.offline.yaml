# Builds and downloads nothing: images come from `docker load`, and the model from a GGUF file. Name this file last.

# This file cannot name the optional Gitea and PostgreSQL, so they take their policy from a variable.
x-pull-policy: ${PULL_POLICY:?set it to never in .env}

services:
  sotto:
    build: !reset null
    pull_policy: never

  model:
    command: [model, import, "--template=${MODEL_TEMPLATE:-}", /model.gguf, "${SOTTO_MODEL:-qwen3.5:9b}"]
    volumes:
      - type: bind
        source: ${MODEL_FILE:?set it in .env to the path of a GGUF file}
        target: /model.gguf
        read_only: true
        bind: {create_host_path: false}

  ollama:
    pull_policy: never

networks:
  models:
    internal: true # Ollama has no route out
