{{- if and .Values.batchRoles (not (include "docket.observes" .)) }}
{{- $edit := "[get, list, watch, create, update, patch, delete]" }}
{{- range $who := list "batch-admin" "batch-user" }}
{{- /* Helm would refuse to take over Kueue's own role, which takes in the rules below just as well. Other tools apply this one over it. */}}
{{- $found := lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" (printf "kueue-%s-role" $who) }}
{{- if or (not $found) (eq (dig "metadata" "labels" "app.kubernetes.io/name" "" $found) "docket") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-{{ $who }}-role
  labels: {{- include "docket.labels" (list $ $who) | nindent 4 }}
aggregationRule:
  clusterRoleSelectors: [{matchLabels: {rbac.kueue.x-k8s.io/{{ $who }}: "true"}}]
{{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "docket.clusterMeta" (list $ "batch-user") | nindent 2 }}
    rbac.kueue.x-k8s.io/batch-user: "true"
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- {apiGroups: [kueue.x-k8s.io], resources: [localqueues, workloads], verbs: [get, list, watch]}
- {apiGroups: [kueue.x-k8s.io], resources: [localqueues/status, workloads/status], verbs: [get]}
- {apiGroups: [visibility.kueue.x-k8s.io], resources: [localqueues/pendingworkloads], verbs: [get, list, watch]}
{{- range .Files.Get "files/frameworks.yaml" | fromYaml }}
{{- if .batch }}
- {apiGroups: [{{ .group }}], resources: [{{ .resource }}], verbs: {{ $edit }}}
- {apiGroups: [{{ .group }}], resources: [{{ .resource }}/status], verbs: [get]}
{{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "docket.clusterMeta" (list $ "batch-admin") | nindent 2 }}
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- {apiGroups: [kueue.x-k8s.io], resources: [clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloads], verbs: {{ $edit }}}
- {apiGroups: [kueue.x-k8s.io], resources: [clusterqueues/status, cohorts/status], verbs: [get]}
- {apiGroups: [docket-queue.github.io], resources: [queuepolicies, reservations], verbs: {{ $edit }}}
- {apiGroups: [visibility.kueue.x-k8s.io], resources: [clusterqueues/pendingworkloads], verbs: [get, list, watch]}
- {apiGroups: [query.docket-queue.github.io], resources: [log], verbs: [list, watch]}
{{- end }}
