# Two servers behind a TLS proxy. Settings go in deploy/.env: see "Docker Compose" in docs/operations.md.
name: supportdesk

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # it rotates, which the default driver does not

x-sockets: &sockets
  nofile: { soft: 65536, hard: 65536 }

x-desk: &desk
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    SUPPORTDESK_PUBLIC_URL: ${SUPPORTDESK_PUBLIC_URL:?set it in deploy/.env, like https://desk.example.com}
    SECRET_KEY: ${SECRET_KEY:?set it in deploy/.env to a long random value}
    DATABASE_URL: postgres://supportdesk@postgres/supportdesk
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env to a long random value}
    REDIS_URL: redis://redis:6379/0
  init: true
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  volumes: ["desk:/data"]
  ulimits: *sockets
  networks: [front, back]
  stop_grace_period: 630s # longer than SUPPORTDESK_TURN_SECONDS; an idle server stops at once
  depends_on: # which also keeps these two up until the last reply is stored
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  desk-1: *desk
  desk-2: *desk

  proxy:
    <<: *service
    image: caddy:2.11-alpine
    # The desk takes its address with a closing slash too, which to Caddy would mean "only the path /".
    command:
      - sh
      - -c
      - |
        export SUPPORTDESK_PUBLIC_URL="$$(echo "$$SUPPORTDESK_PUBLIC_URL" | sed 's,/*$$,,')"
        exec caddy run --config /etc/caddy/Caddyfile
    environment:
      SUPPORTDESK_PUBLIC_URL: ${SUPPORTDESK_PUBLIC_URL:?set it in deploy/.env, like https://desk.example.com}
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    ulimits: *sockets
    networks: [front]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 10s
    depends_on: [desk-1, desk-2]

  postgres:
    <<: *service
    image: postgres:17
    # By default it logs a failed statement and its row, which can hold a question.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: supportdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env to a long random value}
    volumes: ["database:/var/lib/postgresql/data"]
    shm_size: 256mb
    networks: [back]
    stop_grace_period: 60s
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, supportdesk] # over TCP, which is shut while the image sets up
      interval: 5s
      start_period: 60s

  redis:
    <<: *service
    image: redis:7-alpine
    command: [redis-server, --save, ""]
    networks: [back]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

networks:
  front:
  back:
    internal: true

volumes:
  certificates:
  database:
  desk:
