# What the production overlay needs of Traefik's Helm chart. Pass it with `helm --values`.
image: {tag: v3.7.11}
additionalArguments:
  # The default would cut a two-way stream after a minute.
  - --entrypoints.websecure.transport.respondingTimeouts.readTimeout=0
  # As many streams on one connection as the services allow. Past the default, 250, calls hang.
  - --entrypoints.websecure.http2.maxConcurrentStreams=10000
  # By default, a call to a pod that has just gone hangs for 30 seconds before it can be retried.
  - --serversTransport.forwardingTimeouts.dialTimeout=2s
providers:
  kubernetesCRD:
    # While no pod is ready, answer 503, which gRPC reports as UNAVAILABLE. Otherwise the route
    # vanishes, and gRPC reports the 404 as UNIMPLEMENTED, which clients do not retry.
    allowEmptyServices: true
service:
  spec:
    # Keeps each caller's address. With the default, Cluster, Traefik sees a node's address, and
    # everyone who comes through that node shares one caller's limits.
    externalTrafficPolicy: Local
