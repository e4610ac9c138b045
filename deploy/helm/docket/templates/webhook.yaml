{{- /* Ingest writes the CRDs, the webhook configurations and the APIServices, so Helm can never delete a queue. */}}
{{- if not (include "docket.observes" .) }}
{{- $name := include "docket.name" . }}
{{- $s := include "docket.settings" . | fromYaml }}
apiVersion: v1
kind: Service
metadata:
  namespace: {{ quote .Release.Namespace }}
  name: {{ quote $s.webhookService }}
  labels: {{- include "docket.labels" (list $ "ingest") | nindent 4 }}
spec:
  selector: {{- include "docket.selector" (list $ "ingest") | nindent 4 }}
  ports: [{name: https, port: 443, targetPort: webhook}]
{{- if $s.ownCertificate }}
---
# Ingest fills it. It is here so that it goes with the release.
apiVersion: v1
kind: Secret
metadata:
  namespace: {{ quote .Release.Namespace }}
  name: {{ quote $s.webhookSecret }}
  labels: {{- include "docket.labels" (list $ "ingest") | nindent 4 }}
{{- end }}
{{- if .Values.enableCertManager }}
{{- if not .Values.certManager.issuerRef }}
---
# The authority outlasts renewals, which reach the replicas at different times.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "docket.meta" (list $ "ingest" "self-signed") | nindent 2 }}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "docket.meta" (list $ "ingest" "webhook-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: {{ $name }}-webhook-ca
  duration: 87600h
  secretName: {{ $name }}-webhook-ca
  issuerRef: {name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "docket.meta" (list $ "ingest" "webhook-ca") | nindent 2 }}
spec: {ca: {secretName: {{ $name }}-webhook-ca}}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "docket.meta" (list $ "ingest" "webhook") | nindent 2 }}
spec:
  dnsNames: [{{ $s.webhookService }}.{{ .Release.Namespace }}.svc]
  secretName: {{ quote $s.webhookSecret }}
  issuerRef: {{- .Values.certManager.issuerRef | default (dict "name" (printf "%s-webhook-ca" $name)) | toYaml | nindent 4 }}
{{- end }}
{{- end }}
