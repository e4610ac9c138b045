# Jobs are submitted in this order.
apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
  namespace: vision
  labels:
    kueue.x-k8s.io/queue-name: gpus
spec:
  parallelism: 2
  completions: 2
  template:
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
  namespace: vision
  labels:
    kueue.x-k8s.io/queue-name: gpus
spec:
  parallelism: 6
  completions: 6
  template:
    spec:
      restartPolicy: Never
      nodeSelector: {accelerator: a100}
      containers:
        - name: main
          image: trainer
          resources:
            limits: {nvidia.com/gpu: 1}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: preview
  namespace: vision
  labels:
    kueue.x-k8s.io/queue-name: gpus
spec:
  parallelism: 1
  completions: 1
  template:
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
  name: release
  namespace: speech
  labels:
    kueue.x-k8s.io/queue-name: gpus
    kueue.x-k8s.io/priority-class: high
spec:
  parallelism: 1
  completions: 1
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: trainer
          resources:
            limits: {nvidia.com/gpu: 8}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: giant
  namespace: speech
  labels:
    kueue.x-k8s.io/queue-name: gpus
spec:
  parallelism: 4
  completions: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: trainer
          resources:
            limits: {nvidia.com/gpu: 8}
