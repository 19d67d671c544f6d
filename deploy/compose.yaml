# Yearworm on one host. docs/operations/compose.md says how to make its .env file.
name: yearworm

x-container: &container
  restart: unless-stopped
  logging: {driver: local, options: {max-size: 10m, max-file: "5"}}

x-service: &service
  <<: *container
  image: yearworm:1.5.0
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 15s
  depends_on: [postgres]

x-environment: &environment
  YEARWORM_DATABASE_URL: postgresql://yearworm:${POSTGRES_PASSWORD:?}@postgres/yearworm
  YEARWORM_SERVICE_TOKEN: ${YEARWORM_SERVICE_TOKEN:?}
  YEARWORM_ADMIN_TOKEN: ${YEARWORM_ADMIN_TOKEN:?}
  # The operator comes through ports that are published on the host's loopback address alone.
  YEARWORM_PLAINTEXT_ADMIN: "true"
  YEARWORM_APP_KEYS: ${YEARWORM_APP_KEYS:-}
  YEARWORM_PUBLIC_APP_KEYS: ${YEARWORM_PUBLIC_APP_KEYS:-}
  # Any web page may call, unless .env lists some: credentials are bearer tokens, never cookies.
  YEARWORM_ALLOWED_ORIGINS: ${YEARWORM_ALLOWED_ORIGINS:-*}

services:
  game:
    <<: *service
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [yearworm-game, "--listen=0.0.0.0:7410", "--metrics-listen=0.0.0.0:7411"]
    environment:
      <<: *environment
      YEARWORM_DECK_SERVER: deck:7420
      YEARWORM_ADDRESS_HEADER: x-real-ip
      # For the operator's console, which does not come through the proxy.
      YEARWORM_DECK_HTTP_URL: http://deck:7422
      # With apps, the public key that the web app uses.
      YEARWORM_WEB_APP_KEY: ${YEARWORM_WEB_APP_KEY:-}
      YEARWORM_RETENTION_SECONDS: ${YEARWORM_RETENTION_SECONDS:-0}
      YEARWORM_HTTP_LISTEN: 0.0.0.0:7412
      # The proxy gets three quarters of these, and needs one for each browser that follows a match.
      YEARWORM_MAX_HTTP_CONNECTIONS: "20000"
    ulimits: {nofile: 262144}

  # Brings the calls of a match to one game replica. To have four: up --scale game=4
  router:
    <<: *container
    image: haproxy:3.2.9
    environment: {GAME_REPLICAS: game}
    volumes: ["./k8s/production/router.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    ulimits: {nofile: 262144}
    # For the operator. Players come through the proxy.
    ports: ["127.0.0.1:7410:7410", "127.0.0.1:7412:7412"]

  deck:
    <<: *service
    pull_policy: never # Built for the game service.
    command: [yearworm-deck, "--listen=0.0.0.0:7420", "--metrics-listen=0.0.0.0:7421"]
    environment:
      <<: *environment
      YEARWORM_HTTP_LISTEN: 0.0.0.0:7422
      YEARWORM_MAX_HTTP_CONNECTIONS: "2000"
      # Where the QR codes of clips lead. compose.https.yaml sets it to the domain.
      YEARWORM_CLIP_URL: ${YEARWORM_CLIP_URL:-http://localhost:7400}
    ports: ["127.0.0.1:7420:7420", "127.0.0.1:7422:7422"]

  postgres:
    <<: *container
    image: postgres:15.18-bookworm
    environment:
      POSTGRES_USER: yearworm
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    # For `yearworm backup` and `restore` on this host. Not 5432, which may be taken.
    ports: ["127.0.0.1:7432:5432"]

  # Takes a backup whenever the newest is a day old, and is unhealthy if that fails for two hours.
  backup:
    <<: *container
    image: postgres:15.18-bookworm
    init: true
    depends_on: [postgres]
    environment:
      PGHOST: postgres
      PGUSER: yearworm
      PGPASSWORD: ${POSTGRES_PASSWORD:?}
      YEARWORM_BACKUPS_KEPT: ${YEARWORM_BACKUPS_KEPT:-14}
    entrypoint: [sh, -c]
    command:
      - |
        while sleep 60; do
          find /backups -name '*.backup' -mmin -1440 | grep -q . || sh /rotate-backups /backups pg_dump
        done
    healthcheck:
      test: find /backups -name '*.backup' -mmin -1560 | grep -q .
      interval: 5m
    volumes:
      - ./k8s/production/rotate-backups:/rotate-backups:ro
      - ./backups:/backups

  proxy:
    <<: *container
    image: traefik:v3.7.11
    environment:
      TRAEFIK_ENTRYPOINTS_API_ADDRESS: ":7400"
      TRAEFIK_ENTRYPOINTS_API_ASDEFAULT: "true"
      # The default would cut a two-way stream after a minute.
      TRAEFIK_ENTRYPOINTS_API_TRANSPORT_RESPONDINGTIMEOUTS_READTIMEOUT: "0"
      # As many streams on one connection as the services allow. Past the default, 250, calls hang.
      TRAEFIK_ENTRYPOINTS_API_HTTP2_MAXCONCURRENTSTREAMS: "10000"
      TRAEFIK_PROVIDERS_FILE_FILENAME: /etc/traefik/routes.yaml
      TRAEFIK_GLOBAL_CHECKNEWVERSION: "false"
    volumes: ["./compose/routes.yaml:/etc/traefik/routes.yaml:ro"]
    ulimits: {nofile: 262144}
    ports: ["7400:7400"]

  prometheus:
    <<: *container
    image: prom/prometheus:v2.53.4
    profiles: [monitoring]
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - metrics:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    <<: *container
    image: grafana/grafana:11.6.0
    profiles: [monitoring]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_ADMIN_PASSWORD: ${YEARWORM_ADMIN_TOKEN:?}
    volumes:
      # Each kind of provisioning reads its own keys of the one file.
      - ./compose/grafana.yaml:/etc/grafana/provisioning/datasources/yearworm.yaml:ro
      - ./compose/grafana.yaml:/etc/grafana/provisioning/dashboards/yearworm.yaml:ro
      - ./monitoring/dashboard.json:/etc/grafana/dashboards/yearworm.json:ro
    ports: ["127.0.0.1:3000:3000"]

volumes:
  database:
  metrics:
