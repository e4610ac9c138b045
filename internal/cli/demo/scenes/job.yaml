apiVersion: batch/v1
kind: Job
metadata:
  generateName: mine-
  namespace: default
  labels:
    kueue.x-k8s.io/queue-name: research
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox
          resources:
            limits:
              nvidia.com/gpu: 4
