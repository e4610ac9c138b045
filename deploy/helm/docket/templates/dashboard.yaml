{{- if (.Values.dashboard).enabled }}
{{- include "docket.checkDashboard" . }}
{{- $name := printf "%s-dashboard" (include "docket.name" .) }}
{{- $own := .Values.dashboard }}
{{- $oidc := $own.oidc }}
{{- $as := $oidc.impersonate }}
{{- $scheme := ternary "https" "http" (not (empty $own.tlsSecret)) }}
{{- with $oidc.ca }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "docket.meta" (list $ "dashboard" "dashboard-ca") | nindent 2 }}
data: {{- dict "ca.crt" . | toYaml | nindent 2 }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "docket.meta" (list $ "dashboard") | nindent 2 }}
spec:
  replicas: {{ $own.replicas }}
  selector:
    matchLabels: {{- include "docket.selector" (list $ "dashboard") | nindent 6 }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata: {{- include "docket.podMeta" (list $ "dashboard" ($oidc.ca | default "")) | nindent 6 }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "docket.podSpec" (list $ "dashboard") | trim | nindent 6 }}
      {{- include "docket.spread" (list $ "dashboard") | trim | nindent 6 }}
      containers:
      - name: dashboard
        {{- include "docket.image" $ | nindent 8 }}
        command: [docket, ui, serve]
        args:
        - --log-level={{ .Values.logLevel }}
        - --log-format={{ .Values.logFormat }}
        - --http-addr=:8080
        - {{ printf "--url=%s" $own.url | quote }}
        - --token-login={{ $own.tokenLogin }}
        - --session-lifetime={{ $own.session.lifetime }}
        {{- if $own.session.existingSecret }}
        - --session-key-file=/etc/docket/session/key
        {{- else }}
        - --session-key-secret={{ .Release.Namespace }}/{{ $name }}-session
        {{- end }}
        {{- if $own.tlsSecret }}
        - --tls-cert-dir=/etc/docket/tls
        {{- end }}
        {{- if $oidc.issuer }}
        - {{ printf "--oidc-issuer=%s" $oidc.issuer | quote }}
        - {{ printf "--oidc-client-id=%s" $oidc.clientID | quote }}
        - {{ printf "--oidc-scopes=%s" (join "," $oidc.scopes) | quote }}
        {{- end }}
        {{- if $oidc.existingSecret }}
        - --oidc-client-secret-file=/etc/docket/oidc/clientSecret
        {{- end }}
        {{- if $oidc.ca }}
        - --oidc-ca-file=/etc/docket/oidc-ca/ca.crt
        {{- end }}
        {{- if or $as.users $as.groups }}
        - {{ printf "--impersonate-prefix=%s" $as.prefix | quote }}
        - {{ printf "--impersonate-user-claim=%s" $as.userClaim | quote }}
        - {{ printf "--impersonate-groups-claim=%s" $as.groupsClaim | quote }}
        {{- range $as.users }}
        - {{ printf "--impersonate-user=%s" . | quote }}
        {{- end }}
        {{- range $as.groups }}
        - {{ printf "--impersonate-group=%s" . | quote }}
        {{- end }}
        {{- end }}
        env: {{- include "docket.memoryLimit" . | nindent 8 }}
        {{- with $own.env }}{{ toYaml . | nindent 8 }}{{ end }}
        ports:
        - {name: web, containerPort: 8080}
        livenessProbe: {httpGet: {path: /healthz, port: web, scheme: {{ upper $scheme }}}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
        readinessProbe: {httpGet: {path: /healthz, port: web, scheme: {{ upper $scheme }}}, periodSeconds: 2, timeoutSeconds: 5}
        # A proxy sends requests for a moment longer.
        lifecycle: {preStop: {sleep: {seconds: 5}}}
        {{- include "docket.container" $own.resources | nindent 8 }}
        volumeMounts:
        {{- if $own.session.existingSecret }}
        - {name: session, mountPath: /etc/docket/session, readOnly: true}
        {{- end }}
        {{- if $own.tlsSecret }}
        - {name: tls, mountPath: /etc/docket/tls, readOnly: true}
        {{- end }}
        {{- if $oidc.existingSecret }}
        - {name: oidc, mountPath: /etc/docket/oidc, readOnly: true}
        {{- end }}
        {{- if $oidc.ca }}
        - {name: oidc-ca, mountPath: /etc/docket/oidc-ca, readOnly: true}
        {{- end }}
      volumes:
      {{- with $own.session.existingSecret }}
      - {name: session, secret: {secretName: {{ quote . }}, items: [{key: key, path: key}]}}
      {{- end }}
      {{- with $own.tlsSecret }}
      - {name: tls, secret: {secretName: {{ quote . }}}}
      {{- end }}
      {{- with $oidc.existingSecret }}
      - {name: oidc, secret: {secretName: {{ quote . }}, items: [{key: clientSecret, path: clientSecret}]}}
      {{- end }}
      {{- if $oidc.ca }}
      - {name: oidc-ca, configMap: {name: {{ $name }}-ca}}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- include "docket.meta" (list $ "dashboard") | nindent 2 }}
  {{- with $own.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $own.service.type }}
  selector: {{- include "docket.selector" (list $ "dashboard") | nindent 4 }}
  ports: [{name: {{ $scheme }}, appProtocol: {{ $scheme }}, port: {{ ternary 443 80 (eq $scheme "https") }}, targetPort: web}]
{{- if $own.ingress.enabled }}
{{- $host := (urlParse $own.url).hostname | lower }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "docket.meta" (list $ "dashboard") | nindent 2 }}
  {{- with $own.ingress.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $own.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
  - hosts: [{{ quote $host }}]
    {{- with $own.ingress.tlsSecret }}
    secretName: {{ quote . }}
    {{- end }}
  rules:
  - host: {{ quote $host }}
    http:
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: {{ $name }}, port: {name: {{ $scheme }}}}}}
{{- end }}
{{- if $own.networkPolicy }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "docket.meta" (list $ "dashboard") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "docket.selector" (list $ "dashboard") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
  - ports: [{port: 8080}]
    {{- with $own.allowFrom }}
    from: {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
