{{- range $component := concat (splitList " " (include "docket.services" .)) (list "nats" (and (.Values.dashboard).enabled "dashboard")) | compact }}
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
