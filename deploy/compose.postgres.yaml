# Keeps the queue in PostgreSQL, and runs more servers on it. Those on other machines can join:
# see docs/running/deploy.md.
x-server: &server
  environment:
    SOTTO_DATABASE: postgres://sotto@postgres:5432/sotto?sslmode=disable
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env}
  depends_on:
    postgres: {condition: service_healthy}

services:
  sotto: *server

  worker:
    <<: *server
    deploy:
      replicas: ${WORKERS:-2}

  postgres:
    image: postgres:18.6
    pull_policy: ${PULL_POLICY:-missing}
    user: postgres
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging: {driver: local}
    shm_size: 256mb
    environment:
      POSTGRES_USER: sotto
      POSTGRES_PASSWORD: *password
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sotto]
      interval: 10s
      start_period: 1m
    ports: ["${PUBLISH_POSTGRES:-127.0.0.1:5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql"]

volumes:
  postgres:
