apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: story-spot
spec:
  nodeLabels:
    example.com/pool: spot
  tolerations:
    - key: example.com/spot
      operator: Exists
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: story-research
spec:
  cohortName: story-lab
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors:
        - name: story-spot
          resources:
            - name: cpu
              nominalQuota: "8.5"
            - name: memory
              nominalQuota: 1024Gi
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: default
spec:
  clusterQueue: story-research
---
apiVersion: v1
kind: LimitRange
metadata:
  name: bounds
spec:
  limits:
    - type: Container
      max:
        cpu: 64
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox
          ports:
            - containerPort: 8080
          env:
            - name: POD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          livenessProbe:
            httpGet:
              port: 8080
          resources:
            limits:
              cpu: 0.5
              memory: 1024Mi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: giant
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox
          resources:
            requests:
              cpu: 32
---
apiVersion: v1
kind: Pod
metadata:
  name: notebook
  labels:
    kueue.x-k8s.io/queue-name: default
    kueue.x-k8s.io/pod-group-name: notebooks
  annotations:
    kueue.x-k8s.io/pod-group-total-count: "1"
spec:
  containers:
    - name: main
      image: busybox
      resources:
        limits:
          cpu: 1
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cache
  labels:
    kueue.x-k8s.io/queue-name: default
spec:
  selector:
    matchLabels:
      app: cache
  template:
    metadata:
      labels:
        app: cache
    spec:
      containers:
        - name: main
          image: busybox
          resources:
            limits:
              cpu: 1
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  name: manual
spec:
  queueName: default
  podSets:
    - template:
        spec:
          containers:
            - name: main
              resources:
                requests:
                  cpu: 1
