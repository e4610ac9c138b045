{{- /* The dashboard asks with its viewers' rights. It may read no queue and no job itself. */}}
{{- if (.Values.dashboard).enabled }}
{{- include "docket.checkDashboard" . }}
{{- $as := .Values.dashboard.oidc.impersonate }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "docket.meta" (list $ "dashboard") | nindent 2 }}
{{- if not .Values.dashboard.session.existingSecret }}
---
# The first replica puts a key in it, which an upgrade leaves alone.
apiVersion: v1
kind: Secret
metadata: {{- include "docket.meta" (list $ "dashboard" "dashboard-session") | nindent 2 }}
type: Opaque
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "docket.meta" (list $ "dashboard") | nindent 2 }}
rules:
- {apiGroups: [""], resources: [secrets], resourceNames: [{{ include "docket.name" . }}-dashboard-session], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "docket.meta" (list $ "dashboard") | nindent 2 }}
{{ include "docket.binding" (list $ "Role" "dashboard" "dashboard") }}
{{- end }}
{{- if or $as.users $as.groups }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "docket.clusterMeta" (list $ "dashboard") | nindent 2 }}
rules:
{{- /* A rule with no resourceNames would allow every name, so an empty list gets no rule. */}}
{{- range $resource, $names := dict "users" (append ($as.users | default list) "dashboard-viewer") "groups" $as.groups }}
{{- if $names }}
- apiGroups: [""]
  resources: [{{ $resource }}]
  verbs: [impersonate]
  resourceNames:
  {{- range $names }}
  - {{ print $as.prefix . | quote }}
  {{- end }}
{{- end }}
{{- end }}
# Names the viewer in the audit log.
- {apiGroups: [authentication.k8s.io], resources: [userextras/docket-queue.github.io/viewer], verbs: [impersonate]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "docket.clusterMeta" (list $ "dashboard") | nindent 2 }}
{{ include "docket.binding" (list $ "ClusterRole" "dashboard" "dashboard") }}
{{- end }}
{{- end }}
