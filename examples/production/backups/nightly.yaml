apiVersion: backup.example.com/v1
kind: BackupSchedule
metadata:
  name: nightly
spec:
  schedule: "0 2 * * *"
  keep: 14
