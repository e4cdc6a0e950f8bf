apiVersion: backup.example.com/v1
kind: BackupSchedule
metadata:
  name: weekly
spec:
  schedule: "0 3 * * 0"
  keep: 8
