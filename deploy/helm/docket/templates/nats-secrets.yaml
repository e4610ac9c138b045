{{- /* Each is made once. An upgrade reads it back from the cluster. */}}
{{- if not .Values.nats.url }}
{{- $name := printf "%s-nats" (include "docket.name" .) }}
{{- if not .Values.nats.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "docket.meta" (list $ "nats") | nindent 2 }}
data:
  {{- range list "ingest" "scheduler" "actuator" "reader" "route" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 32 | b64enc) | quote }}
  {{- end }}
{{- end }}
{{- if and .Values.nats.tls.enabled (not .Values.nats.tls.existingSecret) }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "docket.natsTLSSecret" .)).data }}
{{- if not $kept }}
  {{- $ca := genCA (printf "%s-ca" $name) 3650 }}
  {{- /* Loopback is for kubectl port-forward. */}}
  {{- $pair := genSignedCert $name (list "127.0.0.1") (list (printf "*.%s.%s.svc" $name .Release.Namespace) "localhost") 3650 $ca }}
  {{- $kept = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) }}
{{- end }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata: {{- include "docket.meta" (list $ "nats" "nats-tls") | nindent 2 }}
data: {{- toYaml $kept | nindent 2 }}
{{- end }}
{{- end }}
