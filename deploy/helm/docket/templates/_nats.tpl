{{- define "docket.natsConfig" -}}
{{- $tls := `cert_file: "/etc/nats-tls/tls.crt", key_file: "/etc/nats-tls/tls.key", timeout: 10` -}}
server_name: $POD_NAME
listen: ":4222"
http: ":8222"
jetstream {
  store_dir: "/var/lib/nats"
  # Otherwise a power loss can take back decisions that were acted on.
  sync_interval: always
  # Nine tenths of the volume. By default it follows the free space at each start.
  max_file_store: {{ mul (trimSuffix "Gi" .Values.nats.storage.size | atoi) 921 }}MB
}
{{- if .Values.nats.tls.enabled }}
tls { {{ $tls }} }
{{- end }}
{{- if gt (int .Values.nats.replicas) 1 }}
cluster {
  name: docket
  listen: ":6222"
  # The clients know every server by name.
  no_advertise: true
  authorization { user: route, password: $ROUTE_PASSWORD, timeout: 10 }
  routes: $ROUTES
  {{- if .Values.nats.tls.enabled }}
  tls { {{ $tls }}, ca_file: "/etc/nats-tls/ca.crt" }
  {{- end }}
}
{{- end }}
{{ .Files.Get "files/nats-users.conf" }}
{{- end }}

{{/* The Secrets that the NATS pods fill, as YAML: what each is for, its name, and the name that the first release gave it. */}}
{{- define "docket.natsFills" -}}
{{- $nats := .Values.nats }}
{{- if not (or $nats.url $nats.existingSecret) }}
passwords: {name: {{ include "docket.natsSecret" . }}, former: {{ include "docket.name" . }}-nats}
{{- end }}
{{- if and $nats.tls.enabled (not (or $nats.url $nats.tls.existingSecret)) }}
certificate: {name: {{ include "docket.natsTLSSecret" . }}, former: {{ include "docket.name" . }}-nats-tls}
{{- end }}
{{- end }}
