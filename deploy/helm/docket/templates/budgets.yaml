{{- range $component := compact (list "ingest" "scheduler" "actuator" "nats" (and (.Values.dashboard).enabled "dashboard")) }}
{{- $own := get $.Values $component }}
{{- if and $own.podDisruptionBudget (gt (int $own.replicas) 1) (not (and (eq $component "nats") $own.url)) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "docket.meta" (list $ $component) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "docket.selector" (list $ $component) | nindent 6 }}
{{- end }}
{{- end }}
