apiVersion: apps/v1
kind: Deployment
metadata:
  name: yearworm-game
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: yearworm-game}
  template:
    metadata:
      labels: {app.kubernetes.io/name: yearworm-game}
    spec:
      containers:
        - name: service
          command: [yearworm-game]
          args: ["--listen=0.0.0.0:7410", "--metrics-listen=0.0.0.0:7411"]
          ports:
            - {name: grpc, containerPort: 7410}
            - {name: metrics, containerPort: 7411}
            - {name: http, containerPort: 7412}
          # Only readiness depends on the database, whose outage no restart would mend.
          livenessProbe: {grpc: {port: 7410, service: liveness}, periodSeconds: 10, timeoutSeconds: 5}
          readinessProbe: {grpc: {port: 7410}, periodSeconds: 2, timeoutSeconds: 2}
          env:
            - {name: YEARWORM_HTTP_LISTEN, value: "0.0.0.0:7412"}
            - {name: YEARWORM_DECK_SERVER, value: "yearworm-deck-internal:7420"}
            # So that the web app works on this port alone, as through `kubectl port-forward`.
            - {name: YEARWORM_DECK_HTTP_URL, value: "http://yearworm-deck-internal:7422"}
            - name: YEARWORM_WEB_APP_KEY
              valueFrom: {secretKeyRef: {name: yearworm, key: web-app-key, optional: true}}
            # These three keep a replica under its memory limit: a match with its four streams takes
            # 100 KB, and an HTTP connection at most 64 KB. See docs/operations/kubernetes.md.
            - {name: YEARWORM_MAX_MATCHES, value: "15000"}
            - {name: YEARWORM_MAX_STREAMS, value: "60000"}
            - {name: YEARWORM_MAX_HTTP_CONNECTIONS, value: "20000"}
          # One thread does the work, so add replicas rather than cores.
          resources:
            requests: {cpu: "1", memory: 1536Mi}
            limits: {cpu: "2", memory: 3Gi}
---
# For callers that must outlive the loss of every pod at once. DNS goes on giving a headless Service's
# old addresses, or none, for half a minute. A cluster IP leads to a new pod as soon as it is ready.
apiVersion: v1
kind: Service
metadata:
  name: yearworm-game-internal
spec:
  selector: {app.kubernetes.io/name: yearworm-game}
  ports:
    - {name: grpc, port: 7410, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: http, port: 7412, targetPort: http, appProtocol: http}
---
# Headless, so that clients see every replica and balance call by call.
apiVersion: v1
kind: Service
metadata:
  name: yearworm-game
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: yearworm-game}
  ports:
    - {name: grpc, port: 7410, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: http, port: 7412, targetPort: http, appProtocol: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: yearworm-game
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: yearworm-game}
  minReplicas: 3
  maxReplicas: 12
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}
    # Slow matches fill a replica before they keep it busy.
    - type: Resource
      resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}
  behavior:
    # The streams of a replica that leaves all resume elsewhere, so let one go at a time.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 120}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: yearworm-game
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: yearworm-game}
