{{- if not .Values.nats.url }}
{{- $name := printf "%s-nats" (include "docket.name" .) }}
{{- $own := .Values.nats }}
{{- $config := include "docket.natsConfig" . }}
{{- $fills := include "docket.natsFills" . | fromYaml }}
{{- $clustered := gt (int $own.replicas) 1 }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "docket.meta" (list $ "nats") | nindent 2 }}
data: {{- dict "nats.conf" $config | toYaml | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "docket.meta" (list $ "nats") | nindent 2 }}
spec:
  clusterIP: None
  # The servers must find each other before any is ready.
  publishNotReadyAddresses: true
  selector: {{- include "docket.selector" (list $ "nats") | nindent 4 }}
  ports:
  # The server speaks first, which a mesh must be told.
  - {name: client, port: 4222, appProtocol: tcp}
  - {name: route, port: 6222, appProtocol: tcp}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "docket.meta" (list $ "nats") | nindent 2 }}
  annotations: {docket-queue.github.io/servers: {{ quote $own.replicas }}}
spec:
  replicas: {{ $own.replicas }}
  serviceName: {{ $name }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "docket.selector" (list $ "nats") | nindent 6 }}
  volumeClaimTemplates:
  - metadata: {name: log}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: {{ $own.storage.size }}}}
      {{- with $own.storage.className }}
      storageClassName: {{ quote . }}
      {{- end }}
  template:
    metadata: {{- include "docket.podMeta" (list $ "nats" $config) | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- include "docket.podSpec" (list $ "nats") | trim | nindent 6 }}
      {{- include "docket.spread" (list $ "nats") | trim | nindent 6 }}
      {{- if $fills }}
      serviceAccountName: {{ $name }}
      {{- /* The API server copies one to the other. Unless both are here, a rollback leaves the pods an account that is gone. */}}
      serviceAccount: {{ $name }}
      initContainers:
      - name: secrets
        {{- include "docket.image" . | nindent 8 }}
        command: [docket, nats-secrets]
        args:
        - --namespace={{ .Release.Namespace }}
        {{- range $what, $secret := $fills }}
        - --{{ $what }}={{ $secret.name }}
        - --former-{{ $what }}={{ $secret.former }}
        {{- end }}
        {{- if $fills.certificate }}
        {{- /* Loopback is for kubectl port-forward. */}}
        - --hosts=*.{{ $name }}.{{ .Release.Namespace }}.svc,localhost,127.0.0.1
        - --certificate-dir=/var/nats-tls
        {{- end }}
        {{- include "docket.container" $own.resources | nindent 8 }}
        volumeMounts:
        # The server's container gets no token.
        - {name: account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
        {{- if $fills.certificate }}
        - {name: tls, mountPath: /var/nats-tls}
        {{- end }}
      {{- end }}
      containers:
      - name: nats
        image: "{{ $own.image.repository }}:{{ $own.image.tag }}"
        imagePullPolicy: {{ $own.image.pullPolicy }}
        command: [nats-server, --config, /etc/nats/nats.conf]
        env:
        {{- include "docket.memoryLimit" . | nindent 8 }}
        {{- /* NATS parses a variable's value, so one that begins with a digit needs quotes. */}}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: POD_NAME, value: "'$(POD)'"}
        {{- range concat (list "ingest" "scheduler" "actuator" "reader") (ternary (list "route") list $clustered) }}
        - {name: {{ upper . }}, valueFrom: {secretKeyRef: {name: {{ include "docket.natsSecret" $ | quote }}, key: {{ . }}}}}
        - {name: {{ upper . }}_PASSWORD, value: "'$({{ upper . }})'"}
        {{- end }}
        {{- if $clustered }}
        - name: ROUTES
          value: "[{{ range splitList " " (include "docket.natsHosts" .) }}'nats://route:$(ROUTE)@{{ . }}:6222',{{ end }}]"
        {{- end }}
        ports:
        - {name: client, containerPort: 4222}
        - {name: route, containerPort: 6222}
        - {name: health, containerPort: 8222}
        # A rolling update goes on only once this server has caught up.
        startupProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 900}
        readinessProbe: {httpGet: {path: "/healthz?js-server-only=true", port: health}, periodSeconds: 5, timeoutSeconds: 5}
        # After a failed write, as on a full disk, a server takes no more until it restarts. In a cluster, another takes its place.
        livenessProbe: {httpGet: {path: {{ ternary "/healthz?js-enabled-only=true" "/healthz" $clustered | quote }}, port: health}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
        {{- include "docket.container" $own.resources | nindent 8 }}
        volumeMounts:
        - {name: config, mountPath: /etc/nats, readOnly: true}
        - {name: log, mountPath: /var/lib/nats}
        {{- if $own.tls.enabled }}
        - {name: tls, mountPath: /etc/nats-tls, readOnly: true}
        {{- end }}
        {{- with $own.extraVolumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
      volumes:
      - {name: config, configMap: {name: {{ $name }}}}
      {{- if $fills.certificate }}
      - {name: tls, emptyDir: {medium: Memory}}
      {{- else if $own.tls.enabled }}
      - {name: tls, secret: {secretName: {{ include "docket.natsTLSSecret" . | quote }}}}
      {{- end }}
      {{- if $fills }}
      - name: account
        projected:
          sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3600}
          - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
      {{- end }}
      {{- with $own.extraVolumes }}{{ toYaml . | nindent 6 }}{{ end }}
{{- if $own.networkPolicy }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "docket.meta" (list $ "nats") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "docket.selector" (list $ "nats") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
  - ports: [{port: 4222}]
    from:
    {{- range splitList " " (include "docket.services" .) }}
    - podSelector:
        matchLabels: {{- include "docket.selector" (list $ .) | nindent 10 }}
    {{- end }}
  - ports: [{port: 6222}]
    from:
    - podSelector:
        matchLabels: {{- include "docket.selector" (list $ "nats") | nindent 10 }}
{{- end }}
{{- end }}
