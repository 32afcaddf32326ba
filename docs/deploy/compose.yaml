# Not run: no container engine was at hand. Only `docker compose config` has read it.
#   export POSTGRES_PASSWORD=$(openssl rand -hex 24) MANDATED_ADMIN_KEY=$(openssl rand -hex 24)
#   export TLS_DIR=/path/to/certs   # with fullchain.pem and key.pem, readable by user 10001
#   docker compose -f docs/deploy/compose.yaml up
name: mandated

services:
  mandated:
    build:
      context: ../..
      dockerfile: docs/deploy/Dockerfile
    environment:
      MANDATED_DATABASE_URL: postgres://mandated:${POSTGRES_PASSWORD:?}@postgres/mandated
      MANDATED_ADMIN_KEY: ${MANDATED_ADMIN_KEY:?}
      MANDATED_TLS_CERT: /etc/mandated/fullchain.pem
      MANDATED_TLS_KEY: /etc/mandated/key.pem
    ports:
      - "8402:8402"
    volumes:
      - keys:/var/lib/mandated
      - ${TLS_DIR:?}:/etc/mandated:ro
    read_only: true
    stop_grace_period: 30s
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: mandated
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - ledger:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mandated]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  keys:
  ledger:
