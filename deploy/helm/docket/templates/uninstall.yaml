{{- /*
The hook runs first while the webhooks still answer, since objects that are stored
as v1beta1 can be stored anew only then. Ingest puts back what it removes, so it
runs again once ingest has lost its rights. Its own rights exist only meanwhile.
*/}}
{{- define "docket.hook" -}}
annotations:
  helm.sh/hook: pre-delete,post-delete
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  helm.sh/hook-weight: {{ quote . }}
{{- end }}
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
metadata: {{- include "docket.meta" (list $ "uninstall") | nindent 2 }}
  {{- include "docket.hook" 2 | nindent 2 }}
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- include "docket.labels" (list $ "uninstall") | nindent 8 }}
    spec:
      restartPolicy: Never
      serviceAccountName: {{ include "docket.name" . }}-uninstall
      {{- include "docket.podSpec" (list $ "ingest") | trim | nindent 6 }}
      containers:
      - name: uninstall
        {{- include "docket.image" . | nindent 8 }}
        command: [docket, uninstall, --webhooks-only]
        {{- include "docket.container" .Values.ingest.resources | nindent 8 }}
