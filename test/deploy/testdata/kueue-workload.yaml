apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  name: job-train
  labels: {kueue.x-k8s.io/job-uid: UID}
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train, uid: UID, controller: true}]
spec:
  queueName: q
  podSets:
  - name: main
    count: 1
    template: {spec: {restartPolicy: Never, containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}}
