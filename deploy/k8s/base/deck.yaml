apiVersion: apps/v1
kind: Deployment
metadata:
  name: yearworm-deck
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: yearworm-deck}
  template:
    metadata:
      labels: {app.kubernetes.io/name: yearworm-deck}
    spec:
      containers:
        - name: service
          command: [yearworm-deck]
          args: ["--listen=0.0.0.0:7420", "--metrics-listen=0.0.0.0:7421"]
          ports:
            - {name: grpc, containerPort: 7420}
            - {name: metrics, containerPort: 7421}
            - {name: http, containerPort: 7422}
          # Only readiness depends on the database, whose outage no restart would mend.
          livenessProbe: {grpc: {port: 7420, service: liveness}, periodSeconds: 10, timeoutSeconds: 5}
          readinessProbe: {grpc: {port: 7420}, periodSeconds: 2, timeoutSeconds: 2}
          env:
            - {name: YEARWORM_HTTP_LISTEN, value: "0.0.0.0:7422"}
            # Its public calls are short, so it needs few connections.
            - {name: YEARWORM_MAX_HTTP_CONNECTIONS, value: "2000"}
          # The limit leaves room for an import of the largest file, and for those connections.
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {cpu: "1", memory: 2560Mi}
---
# The game service's way in. A headless Service has no DNS record while no pod is ready, and gRPC
# then waits up to two minutes between look-ups. A cluster IP's record is always there.
apiVersion: v1
kind: Service
metadata:
  name: yearworm-deck-internal
spec:
  selector: {app.kubernetes.io/name: yearworm-deck}
  ports:
    - {name: grpc, port: 7420, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: http, port: 7422, targetPort: http, appProtocol: http}
---
# Headless, so that clients see every replica and balance call by call.
apiVersion: v1
kind: Service
metadata:
  name: yearworm-deck
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: yearworm-deck}
  ports:
    - {name: grpc, port: 7420, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: http, port: 7422, targetPort: http, appProtocol: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: yearworm-deck
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: yearworm-deck}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: yearworm-deck
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: yearworm-deck}
