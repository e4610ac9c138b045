apiVersion: v1
kind: ConfigMap
metadata: {{- include "docket.meta" (list $ "ingest" "config") | nindent 2 }}
data: {{- dict "config.yaml" .Values.managerConfig.controllerManagerConfigYaml | toYaml | nindent 2 }}
