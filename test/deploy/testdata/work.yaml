# QUEUED is the queue's label, and SPEC a pod of one CPU.
{apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: cohort}, spec: {fairSharing: {weight: 1}}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: topology}, spec: {levels: [{nodeLabel: rack}]}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: unused-check}, spec: {controllerName: example.com/none}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ProvisioningRequestConfig, metadata: {name: atomic}, spec: {provisioningClassName: atomic.example.com}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: scale-up}
spec:
  controllerName: kueue.x-k8s.io/provisioning-request
  parameters: {apiGroup: kueue.x-k8s.io, kind: ProvisioningRequestConfig, name: atomic}
---
{apiVersion: v1, kind: Secret, metadata: {name: worker-login, namespace: kueue-system}, stringData: {kubeconfig: KUBECONFIG}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueCluster
metadata: {name: worker}
spec: {clusterSource: {kubeConfig: {locationType: Secret, location: worker-login}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: pod, QUEUED}, spec: SPEC}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: replicas}
spec: {selector: {matchLabels: {app: r}}, template: {metadata: {labels: {app: r}}, spec: SPEC}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: serving, QUEUED}
spec: {selector: {matchLabels: {app: s}}, template: {metadata: {labels: {app: s}}, spec: SPEC}}
---
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: set, QUEUED}
spec: {replicatedJobs: [{name: workers, template: {spec: {template: {spec: SPEC}}}}]}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: torch}
spec: {template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {spec: SPEC}}}}]}}}
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata: {name: train, QUEUED}
spec: {runtimeRef: {kind: TrainingRuntime, name: torch}}
---
{apiVersion: example.com/v1, kind: Simulation, metadata: {name: custom, QUEUED}, spec: {pod: {spec: SPEC}}}
