# .ci/docker_steps.py runs these steps without an engine. Keep all paths under /opt/fixbook, /src and /data.
FROM python:3.11-slim-bookworm AS base

# Any other model needs WITH_MODELS=true, which adds sentence-transformers on torch for the CPU.
ARG MODEL=""
ENV PATH=/opt/fixbook/venv/bin:$PATH \
    HF_HOME=/opt/fixbook/models \
    FIXBOOK_MODEL=$MODEL \
    PYTHONUNBUFFERED=1


FROM base AS build

ARG WITH_MODELS=false
WORKDIR /src
COPY pyproject.toml constraints.txt ./

# The dependencies come first, so that a new case does not install them again.
COPY docker/requirements.py ./
# hadolint ignore=DL3013
RUN python -m venv /opt/fixbook/venv \
    && extras="ocr postgres" \
    && if [ "$WITH_MODELS" = true ]; then \
        pip install --no-cache-dir --no-deps --constraint constraints.txt \
            --index-url https://download.pytorch.org/whl/cpu torch \
        && extras="$extras models"; \
    fi \
    && python requirements.py "$extras" > requirements.txt \
    && pip install --no-cache-dir --constraint constraints.txt --requirement requirements.txt

COPY README.md LICENSE ./
COPY kb kb
COPY index index
COPY bot bot
COPY docker/entrypoint.sh /opt/fixbook/entrypoint.sh
RUN pip install --no-cache-dir --no-deps . \
    && fixbook --home /opt/fixbook/baked setup \
    && chmod -R a+rX /opt/fixbook \
    && mkdir /data


FROM base

COPY --from=build /opt/fixbook /opt/fixbook
COPY --from=build --chown=10001:10001 /data /data

# The user has no entry in /etc/passwd, so libraries learn its name and home from here.
ENV USER=fixbook \
    HOME=/data \
    HF_HUB_OFFLINE=1 \
    FIXBOOK_HOME=/data \
    FIXBOOK_SERVER_HOST=0.0.0.0 \
    FIXBOOK_SERVER_PORT=8080
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080

HEALTHCHECK --interval=30s --timeout=10s --start-period=120s \
    CMD ["python", "-c", "import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.environ['FIXBOOK_SERVER_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["sh", "/opt/fixbook/entrypoint.sh"]
CMD ["serve"]
