{{- $name := include "docket.name" . }}
{{- $s := include "docket.settings" . | fromYaml }}
{{- $passwords := include "docket.natsSecret" . }}
{{- $authority := include "docket.natsTLSSecret" . }}
{{- $client := .Values.nats.tls.clientSecret }}
{{- $observes := include "docket.observes" . }}
{{- $configuration := include "docket.configuration" . }}
{{- range $service := splitList " " (include "docket.services" .) }}
{{- $own := get $.Values $service }}
{{- $ingest := eq $service "ingest" }}
{{- $webhooks := and $ingest (not $observes) }}
{{- $programs := ternary dict ($.Values.multiKueue.credentialPrograms | default dict) (or (eq $service "scheduler") (not (empty $observes))) }}
{{- /* The others learn the Configuration from the log, which leaves out the credential programs. */}}
{{- $configured := and (not (empty $configuration)) (or $ingest (and (eq $service "actuator") $s.clusterProfiles)) }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "docket.meta" (list $ $service) | nindent 2 }}
spec:
  replicas: {{ $own.replicas }}
  {{- if $webhooks }}
  # The time that a ready pod takes to be in the webhooks' Service on every node.
  minReadySeconds: 3
  {{- end }}
  selector:
    matchLabels: {{- include "docket.selector" (list $ $service) | nindent 6 }}
  strategy:
    {{- /* On the host's network, a new pod may need the ports of an old one. */}}
    rollingUpdate: {maxSurge: 1, maxUnavailable: {{ if $own.hostNetwork }}1{{ else }}0{{ end }}}
  template:
    metadata: {{- include "docket.podMeta" (list $ $service (ternary $configuration "" $configured)) | nindent 6 }}
    spec:
      serviceAccountName: {{ $name }}-{{ $service }}
      {{- include "docket.podSpec" (list $ $service) | trim | nindent 6 }}
      {{- include "docket.spread" (list $ $service) | trim | nindent 6 }}
      {{- if $own.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- with $programs.initContainers }}
      initContainers: {{- toYaml . | nindent 6 }}
      {{- end }}
      containers:
      - name: {{ $service }}
        {{- include "docket.image" $ | nindent 8 }}
        command: [{{ $service }}]
        args:
        - --log-level={{ $.Values.logLevel }}
        - --log-format={{ $.Values.logFormat }}
        - --http-addr=:{{ $s.healthPort }}
        - --metrics-addr=:{{ $s.metricsPort }}
        - {{ printf "--nats-url=%s" (include "docket.natsURL" $) | quote }}
        - --nats-replicas={{ $.Values.nats.replicas }}
        {{- if not $ingest }}
        - --nats-wait
        {{- end }}
        {{- if $passwords }}
        - --nats-user={{ $service }}
        - --nats-password-file=/etc/docket/nats-login/password
        {{- end }}
        {{- if $authority }}
        - --nats-ca=/etc/docket/nats-ca/ca.crt
        {{- end }}
        {{- if $client }}
        - --nats-cert=/etc/docket/nats-client/tls.crt
        - --nats-key=/etc/docket/nats-client/tls.key
        {{- end }}
        {{- if and $.Values.leaseNamespace (ne $service "scheduler") (not $observes) }}
        - --lease-namespace={{ $.Values.leaseNamespace }}
        {{- end }}
        {{- if $configured }}
        - --config=/etc/docket/config/config.yaml
        {{- end }}
        {{- with and $ingest $.Values.raiseFormat }}
        - --raise-format={{ int64 . }}
        {{- end }}
        {{- if $webhooks }}
        - --install
        - --webhook-addr=:{{ $s.webhookPort }}
        - --webhook-service={{ $s.webhookService }}
        {{- if hasKey $.Values "maxWaiting" }}
        - --max-waiting={{ int64 $.Values.maxWaiting }}
        {{- end }}
        {{- if not $.Values.apiServices }}
        - --no-api-services
        {{- end }}
        {{- if $s.ownCertificate }}
        - --webhook-secret={{ $s.webhookSecret }}
        {{- end }}
        {{- else if $ingest }}
        - --observe
        {{- else if eq $service "scheduler" }}
        - --data-dir=/var/lib/docket
        {{- with $.Values.history.keep }}
        - --keep-history={{ . }}
        {{- end }}
        {{- with $.Values.history.keepSize }}
        - --keep-history-size={{ . }}
        {{- end }}
        {{- end }}
        env: {{- include "docket.memoryLimit" . | nindent 8 }}
        {{- with $programs.env }}{{ toYaml . | nindent 8 }}{{ end }}
        ports:
        - {name: health, containerPort: {{ $s.healthPort }}}
        - {name: metrics, containerPort: {{ $s.metricsPort }}}
        {{- if $webhooks }}
        - {name: webhook, containerPort: {{ $s.webhookPort }}}
        {{- end }}
        livenessProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
        readinessProbe: {httpGet: {path: /readyz, port: health}, periodSeconds: {{ if $webhooks }}1{{ else }}2{{ end }}, timeoutSeconds: 5}
        {{- if $ingest }}
        # The API server sends requests for a moment longer.
        lifecycle: {preStop: {sleep: {seconds: 5}}}
        {{- end }}
        {{- include "docket.container" $own.resources | nindent 8 }}
        volumeMounts:
        {{- if $passwords }}
        - {name: nats-login, mountPath: /etc/docket/nats-login, readOnly: true}
        {{- end }}
        {{- if $authority }}
        - {name: nats-ca, mountPath: /etc/docket/nats-ca, readOnly: true}
        {{- end }}
        {{- if $client }}
        - {name: nats-client, mountPath: /etc/docket/nats-client, readOnly: true}
        {{- end }}
        {{- if $configured }}
        - {name: config, mountPath: /etc/docket/config, readOnly: true}
        {{- end }}
        {{- if $webhooks }}
        {{- if not $s.ownCertificate }}
        - {name: webhook-cert, mountPath: {{ quote $s.certDir }}, readOnly: true}
        {{- end }}
        {{- else if eq $service "scheduler" }}
        - {name: data, mountPath: /var/lib/docket}
        {{- end }}
        {{- with $programs.volumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
        {{- with $own.extraVolumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
      volumes:
      {{- with $passwords }}
      - {name: nats-login, secret: {secretName: {{ quote . }}, items: [{key: {{ $service }}, path: password}]}}
      {{- end }}
      {{- with $authority }}
      - {name: nats-ca, secret: {secretName: {{ quote . }}, items: [{key: ca.crt, path: ca.crt}]}}
      {{- end }}
      {{- with $client }}
      - {name: nats-client, secret: {secretName: {{ quote . }}}}
      {{- end }}
      {{- if $configured }}
      - {name: config, configMap: {name: {{ $name }}-config}}
      {{- end }}
      {{- if $webhooks }}
      {{- if not $s.ownCertificate }}
      - {name: webhook-cert, secret: {secretName: {{ quote $s.webhookSecret }}}}
      {{- end }}
      {{- else if eq $service "scheduler" }}
      {{- /* Pebble is rebuilt from a snapshot and the log. */}}
      - {name: data, emptyDir: {}}
      {{- end }}
      {{- with $programs.volumes }}{{ toYaml . | nindent 6 }}{{ end }}
      {{- with $own.extraVolumes }}{{ toYaml . | nindent 6 }}{{ end }}
{{- end }}
