# Yearworm on one host. docs/operations/one-host.md says how to make its .env file.
name: yearworm

x-service: &service
  image: yearworm:1.5.0
  restart: unless-stopped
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
      YEARWORM_HTTP_LISTEN: 0.0.0.0:7412
      # The proxy gets three quarters of these, and needs one for each browser that follows a match.
      YEARWORM_MAX_HTTP_CONNECTIONS: "20000"
    ulimits: {nofile: 262144}

  # Brings the calls of a match to one game replica. To have four: up --scale game=4
  router:
    image: haproxy:3.2
    restart: unless-stopped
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
      # Where the QR codes of clips lead. For phones, set it in .env to this host's own address.
      YEARWORM_CLIP_URL: ${YEARWORM_CLIP_URL:-http://localhost:7400}
    ports: ["127.0.0.1:7420:7420", "127.0.0.1:7422:7422"]

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: yearworm
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]

  proxy:
    image: traefik:v3.7
    restart: unless-stopped
    command:
      - --entrypoints.api.address=:7400
      # The default would cut a two-way stream after a minute.
      - --entrypoints.api.transport.respondingTimeouts.readTimeout=0
      # As many streams on one connection as the services allow. Past the default, 250, calls hang.
      - --entrypoints.api.http2.maxConcurrentStreams=10000
      - --providers.file.filename=/etc/traefik/routes.yaml
      - --global.checkNewVersion=false
    volumes: ["./compose/routes.yaml:/etc/traefik/routes.yaml:ro"]
    ulimits: {nofile: 262144}
    ports: ["7400:7400"]

  prometheus:
    image: prom/prometheus:v2.53.4
    profiles: [monitoring]
    restart: unless-stopped
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - metrics:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:11.6.0
    profiles: [monitoring]
    restart: unless-stopped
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
