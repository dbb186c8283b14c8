# The server on SQLite, with Meilisearch. docs/docker.md has the steps, and PostgreSQL with replicas.
name: elysium

services:
  memory:
    build: .
    init: true
    restart: unless-stopped
    ports:
      - ${ELYSIUM_PUBLISH:-127.0.0.1:8000}:8000
    environment:
      ELYSIUM_OPERATOR_KEY: ${ELYSIUM_OPERATOR_KEY:?make one with echo ELYSIUM_OPERATOR_KEY=$$(openssl rand -hex 32) >> .env}
      ELYSIUM_MEILI_URL: http://meilisearch:7700
      ELYSIUM_MEILI_KEY: &meili-key ${ELYSIUM_MEILI_KEY:?make one with echo ELYSIUM_MEILI_KEY=$$(openssl rand -hex 32) >> .env}
      # Each of these is passed on from .env or the shell, if it is set there.
      ELYSIUM_CORS_ORIGINS:
      ELYSIUM_EMBEDDING_MODEL:
      ELYSIUM_LLM_CONCURRENCY:
      ELYSIUM_LLM_KEY:
      ELYSIUM_LLM_MODEL:
      ELYSIUM_LLM_PROMPT_CHARACTERS:
      ELYSIUM_LLM_REPLY_TOKENS:
      ELYSIUM_LLM_TIMEOUT_SECONDS:
      ELYSIUM_LLM_URL:
      ELYSIUM_LOG_LEVEL:
      ELYSIUM_MAX_SOCKETS:
      ELYSIUM_MAX_SUBSCRIPTIONS:
      ELYSIUM_RATE_LIMIT:
      ELYSIUM_MASK_SECRETS:
      ELYSIUM_REFLECTION_HOURS:
      ELYSIUM_REFLECTION_MIN_THOUGHTS:
      ELYSIUM_RERANKER_MODEL:
      ELYSIUM_SEARCH_CACHE_MB:
      ELYSIUM_TICK_SECONDS:
      ELYSIUM_WAKEUPS_PER_TICK:
      ELYSIUM_WEBHOOK_PRIVATE_HOSTS:
      ELYSIUM_WORKERS:
      HF_ENDPOINT:
      HF_TOKEN:
      HTTPS_PROXY:
      HTTP_PROXY:
      NO_PROXY:
      SSL_CERT_FILE:
    extra_hosts:
      # For a model that runs on the host. Docker Desktop has this name already; Docker on Linux does not.
      - host.docker.internal:host-gateway
    volumes:
      - data:/data
      - cache:/cache
    depends_on:
      meilisearch:
        condition: service_healthy
    logging: &bounded-log
      driver: local

  meilisearch:
    image: getmeili/meilisearch:v1.5.1
    restart: unless-stopped
    working_dir: /meili_data
    # Meilisearch refuses the data of another version, so each version gets a folder, which the server fills again.
    # The other folders are deleted, because no erasure would reach them.
    command:
      - sh
      - -c
      - |
        set -e
        folder=data.ms-$$(meilisearch --version | tr -cd 0-9.)
        for old in data.ms*; do [ "$$old" = "$$folder" ] || rm -rf "$$old"; done
        exec meilisearch --db-path "$$folder"
    environment:
      MEILI_ENV: production
      MEILI_MASTER_KEY: *meili-key
      MEILI_NO_ANALYTICS: "true"
      MEILI_LOG_LEVEL: WARN
      MEILI_MAX_INDEXING_MEMORY: 256MiB
      MEILI_MAX_INDEXING_THREADS: "1"
    volumes:
      - index:/meili_data
    healthcheck:
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:7700/health"]
      interval: 5s
      timeout: 5s
      retries: 12
    logging: *bounded-log

volumes:
  data:
  cache:
  index:
