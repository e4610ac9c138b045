# A queue of one CPU, and two Jobs that each need it.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: demo}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: demo}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [cpu]
    flavors: [{name: demo, resources: [{name: cpu, nominalQuota: 1}]}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: demo}
spec: {clusterQueue: demo}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: first
  labels: {kueue.x-k8s.io/queue-name: demo}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: busybox, command: [sleep, "30"], resources: {requests: {cpu: 1}}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: second
  labels: {kueue.x-k8s.io/queue-name: demo}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: busybox, command: [sleep, "30"], resources: {requests: {cpu: 1}}}]
