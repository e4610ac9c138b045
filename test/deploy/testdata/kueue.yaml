# What a cluster has that runs Kueue. Nothing plays Kueue itself.
{apiVersion: v1, kind: Namespace, metadata: {name: vision}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: speech}}
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: kueue-system, name: kueue-manager-config}
data:
  config.yaml: "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, integrations: {frameworks: [batch/job, pod, statefulset]}}"
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: kueue-system, name: kueue-controller-manager, labels: {control-plane: controller-manager}}
spec:
  replicas: 0
  selector: {matchLabels: {app: kueue}}
  template:
    metadata: {labels: {app: kueue}}
    spec:
      containers: [{name: manager, image: kueue, args: [--config=/etc/kueue/config.yaml], volumeMounts: [{name: config, mountPath: /etc/kueue}]}]
      volumes: [{name: config, configMap: {name: kueue-manager-config}}]
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: plain}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: research}
spec:
  namespaceSelector: {}
  resourceGroups: [{coveredResources: [cpu], flavors: [{name: plain, resources: [{name: cpu, nominalQuota: 4}]}]}]
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: q}, spec: {clusterQueue: research}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: train, labels: {kueue.x-k8s.io/queue-name: q}}
spec:
  suspend: true
  template: {spec: {restartPolicy: Never, containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: member}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: member, namespace: speech}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: viewer}, rules: [{apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [list]}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: viewer}
roleRef: {kind: Role, name: viewer}
subjects: [{kind: ServiceAccount, name: member}, {kind: Group, name: "oidc:vision"}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: scraper}
roleRef: {kind: ClusterRole, name: docket-metrics-reader}
subjects: [{kind: ServiceAccount, namespace: vision, name: member}]
---
# A tenant's look-alike of the observer.
apiVersion: v1
kind: Service
metadata:
  namespace: speech
  name: docket-observer
  labels: {app.kubernetes.io/name: docket, app.kubernetes.io/instance: docket, app.kubernetes.io/component: ingest}
spec: {ports: [{name: http, port: 80}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: speech, name: docket-observer, annotations: {docket-queue.github.io/observer: speech/docket-observer}}
