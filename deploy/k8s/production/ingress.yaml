# The players' calls, in every protocol over TLS. Native gRPC goes to a service's gRPC port. All else
# goes to its HTTP port: Connect, gRPC-Web, browsers' preflights and the WebSocket.
# The operator's calls are not routed: AdminService, CheckDecks, Deal, RecordPlays and ResolvePreview.
# The other deck calls are there for apps, and `from-outside` makes the operator's tokens useless on them.
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  name: yearworm
  # By this label, an upgrade can leave the routes until the services are ready for them.
  labels: {app.kubernetes.io/component: routes}
spec:
  entryPoints: [websecure]
  tls: {secretName: yearworm-tls}
  routes:
    - kind: Rule
      match: >-
        Host(`yearworm.example.com`)
        && PathRegexp(`^/yearworm\.game\.v1\.GameService/\w+$`)
        && HeaderRegexp(`Content-Type`, `^application/grpc(\+proto)?(;|$)`)
      services: [{name: yearworm-router, port: grpc, scheme: h2c}]
    - kind: Rule
      match: >-
        Host(`yearworm.example.com`)
        && PathRegexp(`^/yearworm\.game\.v1\.GameService/\w+$`)
        && !HeaderRegexp(`Content-Type`, `^application/grpc(\+proto)?(;|$)`)
      middlewares: [{name: game-connections}, {name: whole-requests}, {name: allow-credentials}]
      services: [{name: yearworm-router, port: http, scheme: http}]
    - kind: Rule
      match: >-
        Host(`yearworm.example.com`)
        && (PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListDecks|GetDeck|RenderQr)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/((Create|Export|Delete)Deck)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListSongs|(Add|Update|Delete)Song)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/CheckAudioFiles$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListReports|(Accept|Dismiss)Report)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ImportDeck|EditSongs|LookUpSongs)$`))
        && HeaderRegexp(`Content-Type`, `^application/grpc(\+proto)?(;|$)`)
      middlewares: [{name: from-outside}]
      services: [{name: yearworm-deck, port: grpc, scheme: h2c}]
    - kind: Rule
      match: >-
        Host(`yearworm.example.com`)
        && (PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListDecks|GetDeck|RenderQr)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/((Create|Export|Delete)Deck)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListSongs|(Add|Update|Delete)Song)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/CheckAudioFiles$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListReports|(Accept|Dismiss)Report)$`)
        || (PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ImportDeck|EditSongs|LookUpSongs)$`)
        && HeaderRegexp(`Content-Length`, `^\d{1,5}$`)))
        && !HeaderRegexp(`Content-Type`, `^application/grpc(\+proto)?(;|$)`)
      middlewares:
        [{name: from-outside}, {name: deck-connections}, {name: whole-requests},
         {name: allow-credentials}]
      services: [{name: yearworm-deck, port: http, scheme: http}]
    # A request of 100 KB or more, or of unknown length, may be too large for `whole-requests`.
    - kind: Rule
      match: >-
        Host(`yearworm.example.com`)
        && PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ImportDeck|EditSongs|LookUpSongs)$`)
        && !HeaderRegexp(`Content-Length`, `^\d{1,5}$`)
        && !HeaderRegexp(`Content-Type`, `^application/grpc(\+proto)?(;|$)`)
      middlewares: [{name: from-outside}, {name: upload-connections}, {name: allow-credentials}]
      services: [{name: yearworm-deck, port: http, scheme: http}]
    # The pages that play songs, and the audio of clips.
    - kind: Rule
      match: Host(`yearworm.example.com`) && PathRegexp(`^/clip/(song/)?[\w-]+(/audio|/search)?$`)
      middlewares: [{name: from-outside}, {name: deck-connections}]
      services: [{name: yearworm-deck, port: http, scheme: http}]
    # The web app and its console.
    - kind: Rule
      match: Host(`yearworm.example.com`) && PathRegexp(`^/([\w-]+\.(css|html|js|json|svg|txt))?$`)
      middlewares: [{name: game-connections}]
      services: [{name: yearworm-router, port: http, scheme: http}]
    # Only the gRPC port serves health checks and reflection, so Traefik translates their gRPC-Web.
    - kind: Rule
      match: Host(`yearworm.example.com`) && PathPrefix(`/grpc.`)
      middlewares: [{name: grpc-web}, {name: te-trailers}]
      services: [{name: yearworm-router, port: grpc, scheme: h2c}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: yearworm
spec:
  secretName: yearworm-tls
  dnsNames: [yearworm.example.com]
  issuerRef: {kind: ClusterIssuer, name: letsencrypt}
---
# The deck service takes neither the admin nor the service token on a call with this header. Every
# route to it must have this middleware.
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: from-outside
spec:
  headers: {customRequestHeaders: {yearworm-from-outside: "true"}}
---
# Each open HTTP request takes one of Traefik's connections to a replica, which cannot tell whose it
# is. These let one caller have a third of the connections that Traefik may open to one replica.
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: game-connections
spec:
  inFlightReq: {amount: 5000, sourceCriterion: {ipStrategy: {ipv6Subnet: 64}}}
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: deck-connections
spec:
  inFlightReq: {amount: 500, sourceCriterion: {ipStrategy: {ipv6Subnet: 64}}}
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: upload-connections
spec:
  inFlightReq: {amount: 50, sourceCriterion: {ipStrategy: {ipv6Subnet: 64}}}
---
# Makes Traefik read a request to its end before it passes it on. Otherwise a quick response can
# overtake that read, and Traefik then cuts the response. `retry` with a `status` is the one
# middleware that holds requests back and lets responses stream. No service answers 599.
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: whole-requests
spec:
  retry: {attempts: 2, status: ["599"], retryNonIdempotentMethod: true, maxRequestBodyBytes: 131072}
---
# Some clients tell the browser to send cookies, which the services never read. Without this header,
# the browser would hide every response from them.
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: allow-credentials
spec:
  headers: {customResponseHeaders: {access-control-allow-credentials: "true"}}
---
# Any origin may call: credentials are bearer tokens, never cookies.
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: grpc-web
spec:
  grpcWeb: {allowOrigins: ["*"]}
---
# gRPC for C++ refuses a request without this header, which browsers cannot send.
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: te-trailers
spec:
  headers: {customRequestHeaders: {te: trailers}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-traefik
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: yearworm}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: traefik}
      ports: [{port: grpc}, {port: http}]
