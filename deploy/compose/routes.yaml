# The players' calls, in every protocol on one port. Native gRPC goes to a service's gRPC port. All
# else goes to its HTTP port: Connect, gRPC-Web, browsers' preflights and the WebSocket.
# The operator's calls are not routed: AdminService, CheckDecks, Deal, RecordPlays and ResolvePreview.
# The other deck calls are there for apps, and `from-outside` makes the operator's tokens useless on them.
http:
  routers:
    game-grpc:
      rule: >-
        PathRegexp(`^/yearworm\.game\.v1\.GameService/\w+$`)
        && HeaderRegexp(`Content-Type`, `^application/grpc(\+proto)?(;|$)`)
      service: game-grpc
    game-http:
      rule: >-
        PathRegexp(`^/yearworm\.game\.v1\.GameService/\w+$`)
        && !HeaderRegexp(`Content-Type`, `^application/grpc(\+proto)?(;|$)`)
      middlewares: [game-connections, whole-requests, allow-credentials]
      service: game-http
    deck-grpc:
      rule: >-
        (PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListDecks|GetDeck|RenderQr)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/((Create|Export|Delete)Deck)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListSongs|(Add|Update|Delete)Song)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/CheckAudioFiles$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListReports|(Accept|Dismiss)Report)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ImportDeck|EditSongs|LookUpSongs)$`))
        && HeaderRegexp(`Content-Type`, `^application/grpc(\+proto)?(;|$)`)
      middlewares: [from-outside]
      service: deck-grpc
    deck-http:
      rule: >-
        (PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListDecks|GetDeck|RenderQr)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/((Create|Export|Delete)Deck)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListSongs|(Add|Update|Delete)Song)$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/CheckAudioFiles$`)
        || PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ListReports|(Accept|Dismiss)Report)$`)
        || (PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ImportDeck|EditSongs|LookUpSongs)$`)
        && HeaderRegexp(`Content-Length`, `^\d{1,5}$`)))
        && !HeaderRegexp(`Content-Type`, `^application/grpc(\+proto)?(;|$)`)
      middlewares: [from-outside, deck-connections, whole-requests, allow-credentials]
      service: deck-http
    # A request of 100 KB or more, or of unknown length, may be too large for `whole-requests`.
    deck-uploads:
      rule: >-
        PathRegexp(`^/yearworm\.deck\.v1\.DeckService/(ImportDeck|EditSongs|LookUpSongs)$`)
        && !HeaderRegexp(`Content-Length`, `^\d{1,5}$`)
        && !HeaderRegexp(`Content-Type`, `^application/grpc(\+proto)?(;|$)`)
      middlewares: [from-outside, upload-connections, allow-credentials]
      service: deck-http
    # The pages that play songs, and the audio of clips.
    clips:
      rule: PathRegexp(`^/clip/(song/)?[\w-]+(/audio|/search)?$`)
      middlewares: [from-outside, deck-connections]
      service: deck-http
    # The web app and its console.
    web:
      rule: PathRegexp(`^/([\w-]+\.(css|html|js|json|svg|txt))?$`)
      middlewares: [game-connections]
      service: game-http
    # Only the gRPC port serves health checks and reflection, so Traefik translates their gRPC-Web.
    health-and-reflection:
      rule: PathPrefix(`/grpc.`)
      middlewares: [grpc-web, te-trailers]
      service: game-grpc
  middlewares:
    # The deck service takes neither the admin nor the service token on a call with this header.
    # Every route to it must have this middleware.
    from-outside:
      headers: {customRequestHeaders: {yearworm-from-outside: "true"}}
    # Each open HTTP request takes one of the proxy's connections to a service, which cannot tell
    # whose it is. These let one caller have a third of the connections that the proxy may open.
    game-connections:
      inFlightReq: {amount: 5000, sourceCriterion: {ipStrategy: {ipv6Subnet: 64}}}
    deck-connections:
      inFlightReq: {amount: 500, sourceCriterion: {ipStrategy: {ipv6Subnet: 64}}}
    upload-connections:
      inFlightReq: {amount: 50, sourceCriterion: {ipStrategy: {ipv6Subnet: 64}}}
    # Makes Traefik read a request to its end before it passes it on. Otherwise a quick response can
    # overtake that read, and Traefik then cuts the response. `retry` with a `status` is the one
    # middleware that holds requests back and lets responses stream. No service answers 599.
    whole-requests:
      retry: {attempts: 2, status: ["599"], retryNonIdempotentMethod: true, maxRequestBodyBytes: 131072}
    # Some clients tell the browser to send cookies, which the services never read. Without this
    # header, the browser would hide every response from them.
    allow-credentials:
      headers: {customResponseHeaders: {access-control-allow-credentials: "true"}}
    # Any origin may call: credentials are bearer tokens, never cookies.
    grpc-web:
      grpcWeb: {allowOrigins: ["*"]}
    # gRPC for C++ refuses a request without this header, which browsers cannot send.
    te-trailers:
      headers: {customRequestHeaders: {te: trailers}}
  services:
    game-grpc:
      loadBalancer: {servers: [{url: "h2c://router:7410"}]}
    game-http:
      loadBalancer: {servers: [{url: "http://router:7412"}]}
    deck-grpc:
      loadBalancer: {servers: [{url: "h2c://deck:7420"}]}
    deck-http:
      loadBalancer: {servers: [{url: "http://deck:7422"}]}
