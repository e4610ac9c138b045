{{- /* Renders nothing. It refuses what the schema cannot, or cannot explain. */}}
{{- $v := .Values }}
{{- $observes := include "docket.observes" . }}
{{- $text := include "docket.configuration" . }}
{{- $c := fromYaml $text }}
{{- if $c.Error }}
  {{- fail (printf "managerConfig.controllerManagerConfigYaml is not a YAML object: %s" $c.Error) }}
{{- end }}
{{- if and $text (ne (toString $c.kind) "Configuration") }}
  {{- fail "managerConfig.controllerManagerConfigYaml must have kind: Configuration; give the whole file, not its ConfigMap" }}
{{- end }}
{{- if and (not $observes) $c.namespace (ne (toString $c.namespace) .Release.Namespace) }}
  {{- fail (printf "the Configuration has namespace: %v; install with --namespace %v, or remove that line" $c.namespace $c.namespace) }}
{{- end }}
{{- $s := include "docket.settings" . | fromYaml }}

{{- if and $observes (eq (include "docket.name" .) "kueue") }}
  {{- fail "in a release named kueue, some objects would have the names of Kueue's own; set fullnameOverride: docket" }}
{{- end }}
{{- if $v.controllerManager }}
  {{- fail "controllerManager is a value of Kueue's chart; set image, ingest, scheduler and actuator instead, and featureGates in the Configuration" }}
{{- end }}
{{- if or $v.enableAlphaAPIs $v.enableKueueViz $v.enableVisibilityAPF }}
  {{- fail "Docket does not honour enableAlphaAPIs, enableKueueViz or enableVisibilityAPF; remove them, and for a dashboard set dashboard.enabled" }}
{{- end }}
{{- if and (not $observes) $v.enableCertManager $s.ownCertificate }}
  {{- fail "enableCertManager needs internalCertManagement.enable: false in the Configuration" }}
{{- end }}
{{- if and $v.ingest.hostNetwork $v.nats.networkPolicy (not $v.nats.url) }}
  {{- fail "with ingest.hostNetwork, the NetworkPolicy would keep ingest from NATS; set nats.networkPolicy to false" }}
{{- end }}
{{- if and $v.nats.tls.existingSecret (not $v.nats.tls.enabled) }}
  {{- fail "nats.tls.existingSecret has no use without nats.tls.enabled; set that too" }}
{{- end }}
{{- if and $v.nats.url $v.nats.tls.enabled (not $v.nats.tls.existingSecret) }}
  {{- fail "nats.tls.enabled with nats.url needs the ca.crt of nats.tls.existingSecret; for a public authority, write tls:// in nats.url instead" }}
{{- end }}
{{- if and $v.nats.tls.clientSecret (not $v.nats.url) }}
  {{- fail "nats.tls.clientSecret is for servers of your own; set nats.url, or remove it" }}
{{- end }}

{{- /* The rest asks the cluster, so "helm template" skips it. */}}
{{- $nats := printf "%s-nats" (include "docket.name" .) }}
{{- with and (not $v.nats.url) (lookup "apps/v1" "StatefulSet" .Release.Namespace $nats) }}
  {{- $was := int (dig "metadata" "annotations" "docket-queue.github.io/servers" $v.nats.replicas .) }}
  {{- if ne $was (int $v.nats.replicas) }}
    {{- fail (printf "nats.replicas is %v, and the log is on %d; to begin a new log, delete the StatefulSet %s and its volume claims first" $v.nats.replicas $was $nats) }}
  {{- end }}
{{- end }}
{{- $observed := lookup "v1" "Service" .Release.Namespace (printf "%s-observer" (include "docket.name" .)) }}
{{- if and $observes .Release.IsUpgrade (not $observed) (lookup "admissionregistration.k8s.io/v1" "MutatingWebhookConfiguration" "" "docket-mutating") }}
  {{- fail "Docket's webhooks would refuse every queued job, since an observer serves none; change the mode with: docket migrate to-kueue" }}
{{- end }}
{{- if and (not $observes) (or .Release.IsInstall $observed) }}
  {{- if and (ne $s.leaseNamespace "kueue-system") (not ($c.leaderElection).resourceNamespace) (lookup "coordination.k8s.io/v1" "Lease" "kueue-system" $s.lease) }}
    {{- fail "Kueue's lease is in kueue-system, where Docket would not look, so both could run at once; install into that namespace, or set leaderElection.resourceNamespace in the Configuration" }}
  {{- end }}
  {{- if and (.Capabilities.APIVersions.Has "kueue.x-k8s.io/v1beta2/MultiKueueCluster") (not (has "*" $v.multiKueue.kubeconfigSecrets)) }}
    {{- range (lookup "kueue.x-k8s.io/v1beta2" "MultiKueueCluster" "" "").items }}
      {{- $at := dig "spec" "clusterSource" "kubeConfig" dict . }}
      {{- if and $at.location (ne (toString $at.locationType) "Path") (not (has $at.location $v.multiKueue.kubeconfigSecrets)) }}
        {{- fail (printf "MultiKueueCluster %s would lose its worker; add its Secret %s to multiKueue.kubeconfigSecrets" .metadata.name $at.location) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
