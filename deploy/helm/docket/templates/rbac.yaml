{{- $s := include "docket.settings" . | fromYaml }}
{{- range $service := list "ingest" "scheduler" "actuator" }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "docket.meta" (list $ $service) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "docket.clusterMeta" (list $ $service) | nindent 2 }}
rules:
# Who may scrape it, or ask it questions.
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
{{ include (printf "docket.rules.%s" $service) $ | trim }}
{{- with (get $.Values $service).extraRules }}
{{ toYaml . }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "docket.clusterMeta" (list $ $service) | nindent 2 }}
{{ include "docket.binding" (list $ "ClusterRole" $service $service) }}
{{- end }}
{{- if $s.ownCertificate }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "docket.meta" (list $ "ingest" "webhook-cert") | nindent 2 }}
rules:
- {apiGroups: [""], resources: [secrets], verbs: [create]}
- {apiGroups: [""], resources: [secrets], resourceNames: [{{ quote $s.webhookSecret }}], verbs: [get, list, watch, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "docket.meta" (list $ "ingest" "webhook-cert") | nindent 2 }}
{{ include "docket.binding" (list $ "Role" "webhook-cert" "ingest") }}
{{- end }}
{{- with .Values.multiKueue.kubeconfigSecrets }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "docket.meta" (list $ "kubeconfigs") | nindent 2 }}
rules:
- apiGroups: [""]
  resources: [secrets]
  verbs: [list, watch]
  {{- if not (has "*" .) }}
  resourceNames: {{ toJson . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "docket.meta" (list $ "kubeconfigs") | nindent 2 }}
{{ include "docket.binding" (list $ "Role" "kubeconfigs" "ingest" "actuator") }}
{{- end }}
