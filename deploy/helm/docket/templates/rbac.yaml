{{- $s := include "docket.settings" . | fromYaml }}
{{- range $service := splitList " " (include "docket.services" .) }}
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
{{- if not (include "docket.observes" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "docket.meta" (list $ "ingest" "signing-key") | nindent 2 }}
rules:
- {apiGroups: [""], resources: [secrets], verbs: [create]}
- {apiGroups: [""], resources: [secrets], resourceNames: [docket-signing-key], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "docket.meta" (list $ "ingest" "signing-key") | nindent 2 }}
{{ include "docket.binding" (list $ "Role" "signing-key" "ingest") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "docket.meta" (list $ "actuator" "sign") | nindent 2 }}
rules:
- {apiGroups: [""], resources: [secrets], resourceNames: [docket-signing-key], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "docket.meta" (list $ "actuator" "sign") | nindent 2 }}
{{ include "docket.binding" (list $ "Role" "sign" "actuator") }}
{{- $lease := include "docket.meta" (list $ "ingest" "lease") | fromYaml }}
{{- $_ := set $lease "namespace" (.Values.leaseNamespace | default "kube-system") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- toYaml $lease | nindent 2 }}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [docket], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- toYaml $lease | nindent 2 }}
{{ include "docket.binding" (list $ "Role" "lease" "ingest") }}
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
{{- if $s.clusterProfiles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "docket.meta" (list $ "clusterprofiles") | nindent 2 }}
rules:
- {apiGroups: [multicluster.x-k8s.io], resources: [clusterprofiles], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "docket.meta" (list $ "clusterprofiles") | nindent 2 }}
{{ include "docket.binding" (list $ "Role" "clusterprofiles" "ingest" "actuator") }}
{{- end }}
{{- end }}
