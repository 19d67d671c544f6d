# A backup each day, on a volume of its own, and the Job that restores one.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: yearworm-backups
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 200Gi}}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: yearworm-backup
spec:
  schedule: "17 4 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      # One that hangs must not keep the next from starting.
      activeDeadlineSeconds: 43200
      template:
        spec:
          containers:
            - name: backup
              args:
                - sh /scripts/rotate-backups /backups pg_dump --dbname="$DATABASE"
---
# It never runs by itself: it is the pattern for `kubectl create job --from`. It restores the file that
# BACKUP names, or else the newest. On a database that has been used, it fails and changes nothing.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: yearworm-restore
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          containers:
            - name: backup
              args:
                - |
                  cd /backups && ls -l yearworm-*.backup
                  pg_restore --no-owner --single-transaction --dbname="$DATABASE" \
                    "${BACKUP:-$(ls yearworm-*.backup | tail -n 1)}"
                  psql --dbname="$DATABASE" --quiet --command=ANALYZE
