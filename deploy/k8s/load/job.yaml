# Fails if a move does, or if the 99th percentile is over the limit.
apiVersion: batch/v1
kind: Job
metadata:
  name: yearworm-load
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 900
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      labels:
        app.kubernetes.io/name: yearworm-load
        app.kubernetes.io/part-of: yearworm
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: load
          image: yearworm:1.5.0
          command: [yearworm, load, --json]
          # Within the 600 new matches a minute that one address may have by default.
          args:
            - --matches=200
            - --players=4
            - --rate=200
            - --seconds=120
            - --max-errors=0
            - --max-p99-ms=100
          env:
            - {name: YEARWORM_SERVER, value: "yearworm-game-internal:7410"}
            - name: YEARWORM_APP_KEY
              valueFrom: {secretKeyRef: {name: yearworm, key: load-app-key, optional: true}}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
