# For `make lint` only.
self-hosted-runner:
  labels: [sotto]
