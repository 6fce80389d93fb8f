# The desk. Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim AS build
WORKDIR /source
COPY requirements.lock .
RUN pip install --no-cache-dir --constraint requirements.lock hatchling polib
COPY . .
RUN pip wheel --no-cache-dir --no-deps --no-build-isolation --wheel-dir /wheel .
# As a constraint, the lock pins what the wheel needs and brings none of the development tools.
RUN python -m venv /opt/supportdesk \
    && /opt/supportdesk/bin/pip install --no-cache-dir --constraint requirements.lock /wheel/*.whl

FROM python:3.11-slim
RUN useradd --uid 10001 --home-dir /data --no-create-home desk && install -d -o desk -g desk -m 700 /data
COPY --from=build /opt/supportdesk /opt/supportdesk
ENV PATH=/opt/supportdesk/bin:$PATH SUPPORTDESK_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s CMD ["python", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
CMD ["supportdesk", "serve", "--host", "0.0.0.0", "--port", "8000"]
