{{/* Empty unless Docket only observes. */}}
{{- define "docket.observes" -}}
{{ if eq (toString .Values.mode) "observe" }}true{{ end }}
{{- end }}

{{/* The services that run, separated by spaces. */}}
{{- define "docket.services" -}}
ingest scheduler{{ if not (include "docket.observes" .) }} actuator{{ end }}
{{- end }}

{{/* The Configuration's text. Empty for an observer that reads Kueue's own. */}}
{{- define "docket.configuration" -}}
{{- if or .Values.managerConfig.controllerManagerConfigYaml (include "docket.observes" .) }}
{{- .Values.managerConfig.controllerManagerConfigYaml | default "" }}
{{- else -}}
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
integrations:
  frameworks: [batch/job]
{{ end }}
{{- end }}

{{/* What the chart needs of the Configuration, as YAML. Ingest checks the rest. */}}
{{- define "docket.settings" -}}
{{- $c := include "docket.configuration" . | fromYaml }}
{{- $certs := $c.internalCertManagement | default dict }}
{{- $name := include "docket.name" . }}
webhookPort: {{ ($c.webhook).port | default 9443 }}
healthPort: {{ ($c.health).healthProbeBindAddress | toString | regexFind ":[0-9]+$" | trimPrefix ":" | default 8081 }}
metricsPort: {{ ($c.metrics).bindAddress | toString | regexFind ":[0-9]+$" | trimPrefix ":" | default 8443 }}
{{- /* Never Kueue's names, so that its own objects can stay for a way back. */}}
webhookService: {{ without (list $certs.webhookServiceName) "kueue-webhook-service" | first | default (printf "%s-webhook" $name) | quote }}
webhookSecret: {{ without (list $certs.webhookSecretName) "kueue-webhook-server-cert" | first | default (printf "%s-webhook-cert" $name) | quote }}
ownCertificate: {{ ne (toString $certs.enable) "false" }}
certDir: {{ ($c.webhook).certDir | default "/tmp/k8s-webhook-server/serving-certs" | quote }}
topology: {{ ne (toString ($c.featureGates).TopologyAwareScheduling) "false" }}
elastic: {{ ne (toString ($c.featureGates).ElasticJobsViaWorkloadSlices) "false" }}
failureRecovery: {{ eq (toString ($c.featureGates).FailureRecoveryPolicy) "true" }}
devices: {{ and (or (empty $c) (not (empty ($c.resources).deviceClassMappings))) (ne (toString ($c.featureGates).KueueDRAIntegration) "false") }}
clusterProfiles: {{ eq (toString ($c.featureGates).MultiKueueClusterProfile) "true" }}
lease: {{ ($c.leaderElection).resourceName | default "c1f6bfd2.kueue.x-k8s.io" | quote }}
leaseNamespace: {{ ($c.leaderElection).resourceNamespace | default .Release.Namespace | quote }}
{{- end }}

{{/*
The kinds of job that Docket watches and the owners that its webhooks read, as
YAML. One watch that is forbidden stops all admission, even if there is no CRD.
*/}}
{{- define "docket.kinds" -}}
{{- $c := include "docket.configuration" . | fromYaml }}
{{- $builtIn := .Files.Get "files/frameworks.yaml" | fromYaml }}
{{- /* Jobs are watched even where they are not queued. */}}
{{- $watched := list (get $builtIn "batch/job") }}
{{- $owners := list (dict "group" "apps" "resource" "replicasets") }}
{{- range $builtIn }}{{ $owners = append $owners . }}{{ end }}
{{- /* Kueue's own Configuration may enable any. */}}
{{- range ternary (keys $builtIn | sortAlpha) (($c.integrations).frameworks | default list) (empty $c) }}
  {{- with get $builtIn . }}
    {{- if not .unwatched }}{{ $watched = append $watched . }}{{ end }}
    {{- if .serving }}{{ $watched = append $watched $builtIn.pod }}{{ end }}
  {{- end }}
{{- end }}
{{- range ($c.integrations).customKinds }}
  {{- $group := required "each of integrations.customKinds needs an apiVersion" .apiVersion | splitList "/" | first }}
  {{- $kind := dict "group" $group "resource" (required "each of integrations.customKinds needs its CRD's plural" .plural) }}
  {{- $watched = append $watched $kind }}
  {{- $owners = append $owners $kind }}
{{- end }}
{{- range ($c.integrations).externalFrameworks }}
  {{- $owners = append $owners (include "docket.external" . | fromYaml) }}
{{- end }}
{{- range ($c.multiKueue).externalFrameworks }}
  {{- $watched = append $watched (include "docket.external" .name | fromYaml) }}
{{- end }}
{{- dict "watched" (uniq $watched) "owners" (uniq $owners) | toYaml }}
{{- end }}

{{/* Takes Kind.version.group. It forms the plural as kubebuilder mostly does, which a CRD that Helm can see overrules. */}}
{{- define "docket.external" -}}
{{- $parts := toString . | splitn "." 3 }}
{{- if not $parts._2 }}{{ fail (printf "the Configuration has the external framework %q; write Kind.version.group" (toString .)) }}{{ end }}
{{- $plural := printf "%ss" (regexReplaceAll "([^aeiou])y$" (regexReplaceAll "(s|x|z|ch|sh)$" (lower $parts._0) "${1}e") "${1}ie") }}
{{- $plural = regexReplaceAll "(matr|vert|ind)[ie]xes$" $plural "${1}ices" }}
{{- range (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "").items }}
  {{- if and (eq .spec.group $parts._2) (eq .spec.names.kind $parts._0) }}{{ $plural = .spec.names.plural }}{{ end }}
{{- end }}
group: {{ quote $parts._2 }}
resource: {{ quote $plural }}
{{- end }}

{{- define "docket.crdNames" -}}
{{- range list "admissionchecks" "clusterqueues" "cohorts" "localqueues" "multikueueclusters" "multikueueconfigs" "provisioningrequestconfigs" "resourceflavors" "topologies" "workloadpriorityclasses" "workloads" }}
- {{ . }}.kueue.x-k8s.io
{{- end }}
{{- end }}
