# The players' calls, as gRPC and as gRPC-Web on one port. The operator's calls are not routed.
http:
  routers:
    game:
      rule: PathPrefix(`/yearworm.game.v1.GameService/`) || PathPrefix(`/grpc.`)
      middlewares: [grpc-web, te-trailers]
      service: game
    deck:
      rule: PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListDecks|RenderQr)$`)
      middlewares: [grpc-web, te-trailers]
      service: deck
  middlewares:
    # Any origin may call: credentials are bearer tokens, never cookies.
    grpc-web:
      grpcWeb: {allowOrigins: ["*"]}
    # gRPC for C++ refuses a request without this header, which browsers cannot send.
    te-trailers:
      headers: {customRequestHeaders: {te: trailers}}
  services:
    game:
      loadBalancer: {servers: [{url: "h2c://game:7410"}]}
    deck:
      loadBalancer: {servers: [{url: "h2c://deck:7420"}]}
