# speech may take back what it has lent.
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
        - name: a100
          resources:
            - name: nvidia.com/gpu
              nominalQuota: 16
