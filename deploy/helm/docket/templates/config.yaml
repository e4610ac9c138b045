{{- with include "docket.configuration" . }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "docket.meta" (list $ "ingest" "config") | nindent 2 }}
data: {{- dict "config.yaml" . | toYaml | nindent 2 }}
{{- end }}
