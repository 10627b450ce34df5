# Put SECRET_KEY and POSTGRES_PASSWORD in docker/.env, then: docker compose -f docker/compose.yaml up --build
name: rfcr

x-rfcr: &rfcr
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: unless-stopped
  init: true
  environment:
    SECRET_KEY: ${SECRET_KEY:?set SECRET_KEY to 50 or more random characters}
    DATABASE_URL: postgres://rfcr:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to random letters and digits}@postgres/rfcr
    CELERY_BROKER_URL: redis://redis/0
    ALLOWED_HOSTS: ${ALLOWED_HOSTS:-localhost,127.0.0.1}
    RFCR_HTTPS: ${RFCR_HTTPS:-false}
    RFCR_METRICS_TOKEN: ${RFCR_METRICS_TOKEN:-}
    EMAIL_URL: ${EMAIL_URL:-}
    DEFAULT_FROM_EMAIL: ${DEFAULT_FROM_EMAIL:-rfcr@localhost}
  volumes:
    - files:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 2m

services:
  web:
    <<: *rfcr
    command: [serve, --web-only, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *health
      test: [CMD, rfcr, health, web, --port, "8000"]
  worker:
    <<: *rfcr
    command: [worker]
    healthcheck:
      <<: *health
      test: [CMD, rfcr, health, worker]
  beat:
    <<: *rfcr
    command: [beat]
    healthcheck:
      <<: *health
      test: [CMD, rfcr, health, beat]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: rfcr
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD to random letters and digits}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --username, rfcr, --host, localhost]
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped
    # Nothing to keep: the database knows every job, and lost messages are sent again.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  files:
  database:
