apiVersion: v2
name: operator
version: 2.0.0
appVersion: "2"
kubeVersion: ">=1.25.0-0"
