# PostgreSQL and two replicas behind a proxy:
#   docker compose -f docker-compose.yml -f docker-compose.replicas.yml up --build --wait
# Its own name gives it its own volumes, apart from those of the set-up on SQLite.
name: elysium-replicas

services:
  memory:
    deploy:
      replicas: 2
    ports: !reset []
    environment:
      ELYSIUM_DATABASE_URL: postgresql://elysium:${POSTGRES_PASSWORD:?make one with echo POSTGRES_PASSWORD=$$(openssl rand -hex 32) >> .env}@postgres:5432/elysium
    volumes: !override
      # Each replica keeps its /data to itself: nothing in it needs to last.
      - cache:/cache
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: elysium
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with echo POSTGRES_PASSWORD=$$(openssl rand -hex 32) >> .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image's first start runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, elysium]
      interval: 5s
      timeout: 5s
      retries: 12
    logging: &bounded-log
      driver: local

  proxy:
    image: caddy:2.11.2-alpine
    restart: unless-stopped
    ports:
      - ${ELYSIUM_PUBLISH:-127.0.0.1:8000}:8000
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8000/health"]
      interval: 10s
      timeout: 10s
      retries: 3
    depends_on:
      memory:
        condition: service_healthy
    logging: *bounded-log

volumes:
  postgres:
