{{- $name := include "docket.name" . }}
{{- range $service := splitList " " (include "docket.services" .) }}
---
apiVersion: v1
kind: Service
metadata: {{- include "docket.meta" (list $ $service (printf "%s-metrics" $service)) | nindent 2 }}
    docket-queue.github.io/metrics: "true"
spec:
  clusterIP: None
  # A replica that is not ready is the one to look at.
  publishNotReadyAddresses: true
  selector: {{- include "docket.selector" (list $ $service) | nindent 4 }}
  ports: [{name: https, port: {{ (include "docket.settings" $ | fromYaml).metricsPort }}, targetPort: metrics}]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "docket.clusterMeta" (list $ "metrics" "metrics-reader") | nindent 2 }}
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
{{- if .Values.enablePrometheus }}
{{- $prometheus := dict "kind" "ServiceAccount" "namespace" .Values.metrics.prometheusNamespace "name" .Values.metrics.prometheusServiceAccount }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "docket.clusterMeta" (list $ "metrics" "metrics-reader") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-metrics-reader}
subjects: [{{ toJson $prometheus }}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "docket.meta" (list $ "metrics" "discovery") | nindent 2 }}
rules:
- {apiGroups: [""], resources: [services, endpoints, pods], verbs: [get, list, watch]}
- {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "docket.meta" (list $ "metrics" "discovery") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-discovery}
subjects: [{{ toJson $prometheus }}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "docket.meta" (list $ "metrics") | nindent 2 }}
    {{- with .Values.metrics.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ quote .Release.Name }}
      docket-queue.github.io/metrics: "true"
  # Every target gets job="docket".
  jobLabel: app.kubernetes.io/name
  endpoints:
  - port: https
    scheme: https
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    # Each replica signs its own certificate.
    tlsConfig: {insecureSkipVerify: true}
{{- end }}
{{- with .Values.metrics.alertRules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "docket.meta" (list $ "metrics" "alerts") | nindent 2 }}
    {{- with $.Values.metrics.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups: {{- required "metrics.alertRules has no groups; give it with --set-file" (fromYaml .).groups | toYaml | nindent 2 }}
{{- end }}
