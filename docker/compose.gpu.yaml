# docker compose -f docker/compose.yaml -f docker/compose.gpu.yaml up --build
services:
  worker:
    build:
      args:
        TORCH_INDEX: https://pypi.org/simple
    environment:
      RFCR_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
