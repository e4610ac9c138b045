{{/* Renders nothing. It refuses a dashboard that would not work, or not be safe. */}}
{{- define "docket.checkDashboard" }}
{{- $d := .Values.dashboard }}
{{- if not (and ($d.oidc).impersonate $d.session $d.service $d.ingress) }}
  {{- fail "dashboard lacks its defaults; upgrade with --reset-then-reuse-values, not --reuse-values" }}
{{- end }}
{{- $oidc := $d.oidc }}
{{- $as := $oidc.impersonate }}
{{- if not $d.url }}
  {{- fail "dashboard.enabled needs dashboard.url, the address that browsers open, such as https://docket.example.com" }}
{{- end }}
{{- if not (regexMatch `^(https://[^/?#@\s]+|http://(localhost|127\.0\.0\.1)(:\d+)?)(/.*)?$` $d.url) }}
  {{- fail "dashboard.url must begin with https:// and a host name, or viewers' tokens would travel unencrypted; for a trial through kubectl port-forward, use http://localhost:8080" }}
{{- end }}
{{- if not (regexMatch `^https?://[^/]+/?$` $d.url) }}
  {{- fail "dashboard.url has a path, but the dashboard needs a host name to itself; give one such as https://docket.example.com" }}
{{- end }}
{{- if and $d.ingress.enabled (not (hasPrefix "https://" $d.url)) }}
  {{- fail "dashboard.ingress.enabled needs the Ingress's https:// address as dashboard.url" }}
{{- end }}
{{- if and (not $d.ingress.enabled) (or $d.ingress.className $d.ingress.tlsSecret $d.ingress.annotations) }}
  {{- fail "the values of dashboard.ingress have no use without dashboard.ingress.enabled; set that too" }}
{{- end }}
{{- if not (or .Values.apiServices (include "docket.observes" .)) }}
  {{- fail "the dashboard asks through the API server, so dashboard.enabled needs apiServices: true" }}
{{- end }}
{{- if not (or $d.tokenLogin $oidc.issuer) }}
  {{- fail "nobody could sign in to the dashboard; set dashboard.oidc.issuer, or dashboard.tokenLogin: true" }}
{{- end }}
{{- if and (not $oidc.issuer) (or $oidc.clientID $oidc.existingSecret $oidc.ca $as.users $as.groups) }}
  {{- fail "the values of dashboard.oidc have no use without dashboard.oidc.issuer; set that too" }}
{{- end }}
{{- if and $oidc.issuer (not (hasPrefix "https://" $oidc.issuer)) }}
  {{- fail "dashboard.oidc.issuer must be the https:// address that its tokens have as iss" }}
{{- end }}
{{- if and $oidc.issuer (not $oidc.clientID) }}
  {{- fail (printf "dashboard.oidc.issuer needs dashboard.oidc.clientID; register a client with the redirect URI %s/auth/callback" (trimSuffix "/" $d.url)) }}
{{- end }}
{{- if and $oidc.ca (not (contains "BEGIN CERTIFICATE" $oidc.ca)) }}
  {{- fail "dashboard.oidc.ca has no certificate; give the PEM file with --set-file" }}
{{- end }}
{{- if or (not (regexMatch `^[a-z][-.a-z0-9]*:$` ($as.prefix | default ""))) (eq $as.prefix "system:") }}
  {{- fail "dashboard.oidc.impersonate.prefix keeps viewers from Kubernetes' own names; give a word and a colon, such as oidc:, but not the word system" }}
{{- end }}
{{- if has "dashboard-viewer" ($as.users | default list) }}
  {{- fail "dashboard-viewer is the name of all viewers who are not listed; remove it from dashboard.oidc.impersonate.users" }}
{{- end }}
{{- if has "*" (concat ($as.users | default list) ($as.groups | default list)) }}
  {{- fail "dashboard.oidc.impersonate takes no *, since RBAC could not keep that from system:masters; list each name" }}
{{- end }}
{{- if and $d.allowFrom (not $d.networkPolicy) }}
  {{- fail "dashboard.allowFrom has no use without dashboard.networkPolicy; set that too" }}
{{- end }}
{{- end }}
