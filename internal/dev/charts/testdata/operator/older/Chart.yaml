apiVersion: v2
name: operator
version: 1.0.0
appVersion: "1"
kubeVersion: ">=1.25.0-0"
