{{- /* An observer registers no APIService. The commands reach it through the API server's proxy to this Service. */}}
{{- if include "docket.observes" . }}
{{- $service := printf "%s-observer" (include "docket.name" .) }}
{{- $everyone := dict "apiGroup" "rbac.authorization.k8s.io" "kind" "Group" "name" "system:authenticated" | toJson }}
apiVersion: v1
kind: Service
metadata: {{- include "docket.meta" (list $ "ingest" "observer") | nindent 2 }}
spec:
  selector: {{- include "docket.selector" (list $ "ingest") | nindent 4 }}
  ports: [{name: http, port: 80, targetPort: health}]
---
# The commands trust only the Service that this names, as no tenant can write a ClusterRole.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: docket-observer
  labels: {{- include "docket.labels" (list $ "ingest") | nindent 4 }}
  annotations: {docket-queue.github.io/observer: "{{ .Release.Namespace }}/{{ $service }}"}
rules: [{apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: [docket-observer], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "docket.clusterMeta" (list $ "ingest" "observer") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: docket-observer}
subjects: [{{ $everyone }}]
---
# Anyone may connect. Ingest then asks who they are.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "docket.meta" (list $ "ingest" "observer") | nindent 2 }}
rules: [{apiGroups: [""], resources: [services/proxy], resourceNames: ["{{ $service }}:http"], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "docket.meta" (list $ "ingest" "observer") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $service }}}
subjects: [{{ $everyone }}]
{{- end }}
