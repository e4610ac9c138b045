{{- /* Anyone may ask. Ingest shows names only where the user may read Workloads, and refuses one who may nowhere. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "docket.clusterMeta" (list $ "ingest" "query") | nindent 2 }}
rules:
- apiGroups: [query.docket-queue.github.io]
  resources: [decisions, domains, explanation, history, namespaces, preemptions, queues, report, search, timeline, workloads]
  verbs: [list, watch]
# Its CA bundle tells the commands whether a --server is Docket.
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [cohorts.kueue.x-k8s.io], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "docket.clusterMeta" (list $ "ingest" "query") | nindent 2 }}
{{ include "docket.binding" (list $ "ClusterRole" "query") }}
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
---
# How ingest knows the API server from a stranger, and a user's certificate. Also without apiServices: the API server calls until ingest has removed them.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: kube-system
  name: {{ include "docket.name" . }}-front-proxy
  labels: {{- include "docket.labels" (list $ "ingest") | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects:
- {kind: ServiceAccount, namespace: {{ quote .Release.Namespace }}, name: {{ include "docket.name" . }}-ingest}
