# Jobs are submitted in this order.
apiVersion: batch/v1
kind: Job
metadata:
  name: finetune
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: gpus
spec:
  parallelism: 2
  completions: 2
  completionMode: Indexed
  template:
    metadata:
      annotations:
        kueue.x-k8s.io/podset-required-topology: example.com/rack
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: trainer
          resources:
            limits: {nvidia.com/gpu: 4}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: gpus
spec:
  parallelism: 3
  completions: 3
  completionMode: Indexed
  template:
    metadata:
      annotations:
        kueue.x-k8s.io/podset-required-topology: example.com/rack
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: trainer
          resources:
            limits: {nvidia.com/gpu: 4}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: distill
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: gpus
spec:
  parallelism: 3
  completions: 3
  completionMode: Indexed
  template:
    metadata:
      annotations:
        kueue.x-k8s.io/podset-required-topology: example.com/rack
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: trainer
          resources:
            limits: {nvidia.com/gpu: 4}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: ring
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: gpus
spec:
  parallelism: 2
  completions: 2
  completionMode: Indexed
  template:
    metadata:
      annotations:
        kueue.x-k8s.io/podset-required-topology: example.com/rack
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: trainer
          resources:
            limits: {nvidia.com/gpu: 4}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: gpus
spec:
  parallelism: 2
  completions: 2
  completionMode: Indexed
  template:
    metadata:
      annotations:
        kueue.x-k8s.io/podset-preferred-topology: example.com/rack
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: trainer
          resources:
            limits: {nvidia.com/gpu: 4}
