# What the two Deployments have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  # By default, gRPC clients look a name up at most every 30 seconds. A slower rollout leaves each a
  # replica that it knows of.
  minReadySeconds: 30
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: yearworm
    spec:
      # The drain's delay, its limit, and 10 seconds to spare.
      terminationGracePeriodSeconds: 25
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      # A template hash belongs to one version of one service, so each spreads on its own.
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/part-of: yearworm}}
          matchLabelKeys: [pod-template-hash]
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/part-of: yearworm}}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: service
          image: yearworm:1.5.0
          env:
            # Goes on serving while the proxies learn that the pod is leaving.
            - {name: YEARWORM_DRAIN_DELAY_SECONDS, value: "5"}
            - {name: YEARWORM_DRAIN_SECONDS, value: "10"}
            # Clients find new replicas only when a connection closes.
            - {name: YEARWORM_MAX_CONNECTION_AGE_SECONDS, value: "300"}
            # Any web page may call: credentials are bearer tokens, never cookies.
            - {name: YEARWORM_ALLOWED_ORIGINS, value: "*"}
            - name: YEARWORM_DATABASE_URL
              valueFrom: {secretKeyRef: {name: yearworm, key: database-url}}
            - name: YEARWORM_SERVICE_TOKEN
              valueFrom: {secretKeyRef: {name: yearworm, key: service-token}}
            - name: YEARWORM_ADMIN_TOKEN
              valueFrom: {secretKeyRef: {name: yearworm, key: admin-token}}
            - name: YEARWORM_APP_KEYS
              valueFrom: {secretKeyRef: {name: yearworm, key: app-keys, optional: true}}
            - name: YEARWORM_PUBLIC_APP_KEYS
              valueFrom: {secretKeyRef: {name: yearworm, key: public-app-keys, optional: true}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
