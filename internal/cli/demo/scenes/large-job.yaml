apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: b200
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: llm
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: b200
          resources:
            - name: nvidia.com/gpu
              nominalQuota: 8
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: llm
  namespace: default
spec:
  clusterQueue: llm
---
apiVersion: docket-queue.github.io/v1alpha1
kind: QueuePolicy
metadata:
  name: llm
spec:
  clusterQueues: [llm]
  backfill:
    bookAfter: 0s
