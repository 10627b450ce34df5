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
    DATABASE_URL: ${DATABASE_URL:-postgres://rfcr:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}@postgres/rfcr}
    CELERY_BROKER_URL: ${CELERY_BROKER_URL:-redis://redis/0}
    # An empty value means the default. RFCR_HOME is the volume below.
    STORAGE_URL: ${STORAGE_URL:-}
    ALLOWED_HOSTS: ${ALLOWED_HOSTS:-}
    RFCR_HTTPS: ${RFCR_HTTPS:-}
    RFCR_PROXIES: ${RFCR_PROXIES:-}
    RFCR_DEVICE: ${RFCR_DEVICE:-}
    RFCR_TEXT_MODEL: ${RFCR_TEXT_MODEL:-}
    RFCR_WEB_PROCESSES: ${RFCR_WEB_PROCESSES:-}
    EMAIL_URL: ${EMAIL_URL:-}
    DEFAULT_FROM_EMAIL: ${DEFAULT_FROM_EMAIL:-}
    RFCR_METRICS_TOKEN: ${RFCR_METRICS_TOKEN:-}
    RFCR_GUEST_DAYS: ${RFCR_GUEST_DAYS:-}
    RFCR_ERASE_DAYS: ${RFCR_ERASE_DAYS:-}
    RFCR_EMAIL_KEY: ${RFCR_EMAIL_KEY:-}
    RFCR_FETCH_PRIVATE: ${RFCR_FETCH_PRIVATE:-}
    RFCR_FETCH_SECONDS: ${RFCR_FETCH_SECONDS:-}
    RFCR_API_RATE: ${RFCR_API_RATE:-}
    RFCR_START_RATE: ${RFCR_START_RATE:-}
    RFCR_HEARTBEAT_SECONDS: ${RFCR_HEARTBEAT_SECONDS:-}
    RFCR_LOG_LEVEL: ${RFCR_LOG_LEVEL:-}
    TIME_ZONE: ${TIME_ZONE:-}
    # These are passed on only if they are set.
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:
    AWS_DEFAULT_REGION:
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
