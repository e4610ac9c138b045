# Your own cluster, which has to reach this machine to call the webhooks.
services:
  setup:
    command: [--kubeconfig=/kubeconfig]
    volumes:
    - {type: bind, source: "${DOCKET_KUBECONFIG}", target: /kubeconfig, read_only: true}

  ingest:
    command: ["--webhook-url=https://${DOCKET_WEBHOOK_HOST:?set it to the name or address by which the API server reaches this machine}:9443"]
    ports: ["9443:9443"]
