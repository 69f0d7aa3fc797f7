# Gives Ollama the AMD cards, through ROCm.
services:
  ollama:
    image: ollama/ollama:0.24.0-rocm
    devices: [/dev/kfd, /dev/dri]
