# The hosted agent. `supportdesk init` puts agent/ and requirements.lock beside this file. Foundry needs linux/amd64.
FROM python:3.11-slim
WORKDIR /app
COPY requirements.txt requirements.lock ./
RUN pip install --no-cache-dir --requirement requirements.txt --constraint requirements.lock
COPY agent agent
RUN python -m compileall -q agent
ENV PYTHONUNBUFFERED=1 OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=false
# No USER: Foundry mounts the session's home folder, where notes are kept, for root alone.
EXPOSE 8088
CMD ["python", "-m", "agent"]
