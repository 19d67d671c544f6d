# The players' calls, as gRPC and as gRPC-Web over TLS. The operator's calls are not routed.
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  name: yearworm
spec:
  entryPoints: [websecure]
  tls: {secretName: yearworm-tls}
  routes:
    - kind: Rule
      match: Host(`yearworm.example.com`) && (PathPrefix(`/yearworm.game.v1.GameService/`) || PathPrefix(`/grpc.`))
      middlewares: [{name: grpc-web}, {name: te-trailers}]
      services: [{name: yearworm-game, port: grpc, scheme: h2c}]
    - kind: Rule
      match: Host(`yearworm.example.com`) && (PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListDecks|RenderQr)$`))
      middlewares: [{name: grpc-web}, {name: te-trailers}]
      services: [{name: yearworm-deck, port: grpc, scheme: h2c}]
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
      ports: [{port: grpc}]
