FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/elysium
WORKDIR /src
COPY . .
RUN /opt/elysium/bin/pip install --no-cache-dir --disable-pip-version-check --constraint constraints.txt .
# GraphiQL goes beside the server and not into /cache, where a volume would hide it.
ARG npm_config_registry
RUN XDG_CACHE_HOME=/opt/elysium/share /opt/elysium/bin/python -m api.web.packages

FROM python:3.11-slim-bookworm
# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --create-home elysium \
    && install --directory --owner elysium --group elysium --mode 700 /data /cache
COPY --from=build /opt/elysium /opt/elysium
# /cache takes the embedding model, the reranker, and Meilisearch if the server has to run its own.
ENV PATH=/opt/elysium/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    ELYSIUM_HOST=0.0.0.0 \
    ELYSIUM_PORT=8000 \
    ELYSIUM_DATA_DIR=/data \
    XDG_CACHE_HOME=/cache
USER 10001:10001
WORKDIR /data
VOLUME ["/data", "/cache"]
EXPOSE 8000
# The image has no curl. Unlike urllib, http.client ignores the proxy variables that Docker may pass in.
HEALTHCHECK --interval=10s --timeout=10s --start-period=5m --retries=3 \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['ELYSIUM_PORT'])); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["elysium", "serve"]
