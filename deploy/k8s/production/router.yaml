# HAProxy, set up by router.cfg. Traefik sends it the game service's calls.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: yearworm-router
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: yearworm-router}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: yearworm-router
        app.kubernetes.io/part-of: yearworm
    spec:
      # A router that stops waits for its streams, which do not end. Then they resume on the other.
      terminationGracePeriodSeconds: 20
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: yearworm-router}}
      containers:
        - name: router
          image: haproxy:3.2.9
          env:
            # HAProxy needs the full names.
            - {name: GAME_SERVICE, value: yearworm-game-internal.yearworm.svc.cluster.local}
            - {name: GAME_REPLICAS, value: yearworm-game.yearworm.svc.cluster.local}
          ports:
            - {name: grpc, containerPort: 7410}
            - {name: http, containerPort: 7412}
          # A game replica answers this, so a router is ready once it has found one.
          readinessProbe: {httpGet: {path: /ready, port: http}, periodSeconds: 2, timeoutSeconds: 2}
          lifecycle:
            # Goes on serving while Traefik learns that the pod is leaving, which can take 8 seconds.
            preStop: {exec: {command: [sleep, "10"]}}
          volumeMounts:
            - {name: settings, mountPath: /usr/local/etc/haproxy, readOnly: true}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - {name: settings, configMap: {name: yearworm-router}}
---
apiVersion: v1
kind: Service
metadata:
  name: yearworm-router
spec:
  selector: {app.kubernetes.io/name: yearworm-router}
  ports:
    - {name: grpc, port: 7410, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: http, port: 7412, targetPort: http, appProtocol: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: yearworm-router
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: yearworm-router}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-router
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: yearworm-game}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: yearworm-router}
      ports: [{port: grpc}, {port: http}]
