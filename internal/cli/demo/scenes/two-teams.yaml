apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: h100
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: vision
spec:
  cohortName: lab
  namespaceSelector: {}
  preemption:
    reclaimWithinCohort: Any
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: h100
          resources:
            - name: nvidia.com/gpu
              nominalQuota: 4
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: vision
  namespace: default
spec:
  clusterQueue: vision
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: speech
spec:
  cohortName: lab
  namespaceSelector: {}
  preemption:
    reclaimWithinCohort: Any
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: h100
          resources:
            - name: nvidia.com/gpu
              nominalQuota: 4
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: speech
  namespace: default
spec:
  clusterQueue: speech
---
apiVersion: docket-queue.github.io/v1alpha1
kind: QueuePolicy
metadata:
  name: lab
spec:
  clusterQueues: [vision, speech]
  budget:
    period: Month
    hours:
      nvidia.com/gpu: 500
