{{/* 40 characters leave room for the suffixes, and for a StatefulSet's revision. */}}
{{- define "docket.name" -}}
{{ .Values.fullnameOverride | default .Release.Name | trunc 40 | trimSuffix "-" }}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "docket.selector" -}}
app.kubernetes.io/name: docket
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "docket.labels" -}}
{{ include "docket.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{/* Takes (list $ COMPONENT), or (list $ COMPONENT SUFFIX) for a name that ends otherwise. */}}
{{- define "docket.clusterMeta" -}}
name: {{ include "docket.name" (first .) }}-{{ last . }}
labels: {{- include "docket.labels" (slice . 0 2) | nindent 2 }}
{{- end }}

{{- define "docket.meta" -}}
namespace: {{ (first .).Release.Namespace | quote }}
{{ include "docket.clusterMeta" . }}
{{- end }}

{{- define "docket.image" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* The NATS servers' host names, separated by spaces. */}}
{{- define "docket.natsHosts" -}}
{{- $name := printf "%s-nats" (include "docket.name" .) }}
{{- range $i := until (int .Values.nats.replicas) }}{{ if $i }} {{ end }}{{ $name }}-{{ $i }}.{{ $name }}.{{ $.Release.Namespace }}.svc{{ end }}
{{- end }}

{{- define "docket.natsURL" -}}
{{- if .Values.nats.url }}{{ .Values.nats.url }}
{{- else }}{{ range $i, $host := splitList " " (include "docket.natsHosts" .) }}{{ if $i }},{{ end }}nats://{{ $host }}:4222{{ end }}
{{- end }}
{{- end }}

{{/* Empty if the services do not log in. */}}
{{- define "docket.natsSecret" -}}
{{ .Values.nats.existingSecret | default (ternary (printf "%s-nats-passwords" (include "docket.name" .)) "" (empty .Values.nats.url)) }}
{{- end }}

{{/* Empty without TLS. */}}
{{- define "docket.natsTLSSecret" -}}
{{ if .Values.nats.tls.enabled }}{{ .Values.nats.tls.existingSecret | default (printf "%s-nats-certificate" (include "docket.name" .)) }}{{ end }}
{{- end }}
