{{- /*
The hook runs twice. Before the release is deleted, it only stores anew what is stored as v1beta1, which takes the
webhooks. It removes them afterwards, and only if ingest's Deployment is gone. So it does no harm where a tool
applies it as a plain Job. Under Helm its rights exist only while it runs.
*/}}
{{- define "docket.hook" -}}
annotations:
  helm.sh/hook: pre-delete,post-delete
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  helm.sh/hook-weight: {{ quote . }}
{{- end }}
{{- define "docket.uninstallPod" -}}
metadata:
  labels: {{- include "docket.labels" (list $ "uninstall") | nindent 4 }}
spec:
  restartPolicy: Never
  serviceAccountName: {{ include "docket.name" . }}-uninstall
  {{- include "docket.podSpec" (list $ "ingest") | trim | nindent 2 }}
  containers:
  - name: uninstall
    {{- include "docket.image" . | nindent 4 }}
    command: [docket, uninstall, --webhooks-only, "--unless-deployed={{ .Release.Namespace }}/{{ include "docket.name" . }}-ingest"]
    {{- include "docket.container" .Values.ingest.resources | nindent 4 }}
{{- end }}
{{- if not (include "docket.observes" .) }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "docket.meta" (list $ "uninstall") | nindent 2 }}
  {{- include "docket.hook" 0 | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "docket.clusterMeta" (list $ "uninstall") | nindent 2 }}
  {{- include "docket.hook" 0 | nindent 2 }}
rules:
- {apiGroups: [apps], resources: [deployments], resourceNames: [{{ include "docket.name" . }}-ingest], verbs: [get]}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [docket-mutating, docket-validating]
  verbs: [delete]
{{ include "docket.rules.removeAPIServices" . }}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, update]
  resourceNames: {{- include "docket.crdNames" . | trim | nindent 2 }}
# Objects that are still stored as v1beta1 are stored again, while they can be converted.
- {apiGroups: [kueue.x-k8s.io], resources: [clusterqueues, cohorts, localqueues, multikueueclusters, workloads], verbs: [list, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "docket.clusterMeta" (list $ "uninstall") | nindent 2 }}
  {{- include "docket.hook" 1 | nindent 2 }}
{{ include "docket.binding" (list $ "ClusterRole" "uninstall" "uninstall") }}
---
apiVersion: batch/v1
kind: Job
{{- /* A Job's template cannot be changed, so another gets another name. */}}
{{- $template := include "docket.uninstallPod" . }}
metadata: {{- include "docket.meta" (list $ "uninstall" (printf "uninstall-%s" (sha256sum $template | trunc 8))) | nindent 2 }}
  {{- include "docket.hook" 2 | nindent 2 }}
spec:
  backoffLimit: 3
  template: {{- $template | nindent 4 }}
{{- end }}
