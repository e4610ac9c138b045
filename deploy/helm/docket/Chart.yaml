apiVersion: v2
name: docket
description: A job queue for Kubernetes that serves Kueue's API
type: application
version: 0.1.0
appVersion: 0.1.0
# The webhooks are scoped with matchConditions.
kubeVersion: ">=1.30.0-0"
