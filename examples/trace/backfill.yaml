apiVersion: docket-queue.github.io/v1alpha1
kind: QueuePolicy
metadata:
  name: backfill
spec:
  clusterQueues: [gpu]
  backfill: {}
