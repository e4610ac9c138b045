apiVersion: docket-queue.github.io/v1alpha1
kind: QueuePolicy
metadata:
  name: backfill
spec:
  clusterQueues: [gpu]
  backfill:
    bookAfter: 2h # the default, 72h, is longer than this history
