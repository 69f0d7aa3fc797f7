# Adds a Gitea, and points sotto at it. docs/running/deploy.md has the first steps.
services:
  sotto: &server
    environment:
      SOTTO_GITEA_URL: http://gitea:3000
      SOTTO_PUBLIC_URL: http://sotto:8080
  worker: *server

  gitea:
    image: docker.gitea.com/gitea:1.25.5-rootless
    pull_policy: ${PULL_POLICY:-missing}
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging: {driver: local}
    environment:
      # Gitea delivers to no private address unless it is listed.
      GITEA__webhook__ALLOWED_HOST_LIST: external,sotto
      GITEA__server__ROOT_URL: ${GITEA_ROOT_URL:-http://localhost:3000/}
      GITEA__server__DISABLE_SSH: "true"
      GITEA__database__DB_TYPE: sqlite3
      GITEA__security__INSTALL_LOCK: "true"
      GITEA__service__DISABLE_REGISTRATION: "true"
      GITEA__cron_0X2E_update_checker__ENABLED: "false"
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:3000/api/healthz"]
      interval: 10s
      start_period: 1m
    ports: ["${PUBLISH_GITEA:-127.0.0.1:3000}:3000"]
    volumes:
      - gitea-data:/var/lib/gitea
      - gitea-config:/etc/gitea

volumes:
  gitea-data:
  gitea-config:
