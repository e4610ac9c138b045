# manage: Docket queues the cluster's jobs. observe: it only records what a live Kueue decides, with read-only rights.
# An upgrade from one to the other keeps the log.
mode: manage

# The names of the chart's objects begin with this. Default: the release's name.
fullnameOverride: ""

image:
  # Build it from the Dockerfile, and push it where your nodes can pull it.
  repository: docket
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

managerConfig:
  # Kueue's Configuration, as one string. The services' rights follow its integrations.
  # Default: only Jobs are queued, and an observer reads Kueue's own.
  controllerManagerConfigYaml: ""
  # The name of the ConfigMap from which an observer may read Kueue's own, in any namespace.
  kueueConfigMap: kueue-manager-config

logLevel: info
logFormat: json

history:
  # The scheduler's --keep-history and --keep-history-size, such as 30d and 2Gi. Default: its own.
  keep: ""
  keepSize: ""

# The format level to raise the log to, once no replica of an older release runs. After that, "helm rollback" to
# such a release fails. 0 leaves the level as it is; a new log has the newest.
raiseFormat: 0

# While this many Workloads wait, the namespaces with the most are refused new work. The others may add a tenth. 0 is no limit.
maxWaiting: 200000

multiKueue:
  # The Secrets in this namespace that MultiKueueClusters may name. ["*"] is all, the NATS passwords too.
  kubeconfigSecrets: []
  # Added to the pods of ingest and the actuator, which both run the credential programs of ClusterProfiles.
  # Docket's image has no shell and no C library, so a program must be linked statically.
  credentialPrograms:
    initContainers: []
    volumes: []
    volumeMounts: []
    env: []

# Kueue's ClusterRoles kueue-batch-admin-role and kueue-batch-user-role.
batchRoles: true

# The APIServices through which docket's commands and Kueue's visibility API are served. While no replica of ingest
# runs, they keep every namespace from being deleted.
apiServices: true

# The namespace of the Lease that keeps a second Docket out, if the cluster allows none in kube-system.
leaseNamespace: ""

# For every pod. Set runAsUser, runAsGroup and fsGroup to null where the cluster assigns them.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

# ingest, scheduler, actuator and nats also take nodeSelector, tolerations, affinity, topologySpreadConstraints,
# priorityClassName, podAnnotations, podLabels, extraVolumes and extraVolumeMounts. The three services also take
# extraRules, which are added to their ClusterRoles. One replica of each leads, and the others stand by.
ingest:
  replicas: 2
  podDisruptionBudget: true
  # For an API server that cannot reach the pods' network.
  hostNetwork: false
  resources:
    requests: {cpu: 200m, memory: 256Mi}
    limits: {memory: 2Gi}
scheduler:
  replicas: 2
  podDisruptionBudget: true
  resources:
    requests: {cpu: 200m, memory: 256Mi}
    limits: {memory: 2Gi}
actuator:
  replicas: 2
  podDisruptionBudget: true
  resources:
    requests: {cpu: 200m, memory: 512Mi}
    limits: {memory: 4Gi}

nats:
  # Servers of your own, separated by commas. If set, the chart runs none.
  url: ""
  # The number of servers that hold the log: 1, 3 or 5.
  replicas: 1
  podDisruptionBudget: true
  # A Secret with the passwords, under the keys ingest, scheduler, actuator, reader and route.
  # Default: they are made in the cluster, once, or with url it logs in to nothing.
  existingSecret: ""
  tls:
    enabled: false
    # A Secret with ca.crt and, unless url is set, tls.crt and tls.key. Default: they are made in the cluster, once.
    existingSecret: ""
    # A Secret with the tls.crt and tls.key that the services show to servers of your own.
    clientSecret: ""
  # Lets only the three services and the other servers connect.
  networkPolicy: true
  image:
    repository: nats
    tag: 2.15.3-alpine
    pullPolicy: IfNotPresent
  # Neither can be changed by an upgrade.
  storage:
    size: 32Gi
    className: ""
  resources:
    requests: {cpu: 200m, memory: 256Mi}
    limits: {memory: 2Gi}

# The dashboard, for viewers who sign in. Each sees what their own rights allow. It takes the same values for
# placement, podAnnotations and podLabels as the services.
dashboard:
  enabled: false
  # The address that browsers open, such as https://docket.example.com. It needs a host name to itself.
  url: ""
  # Viewers may sign in with a Kubernetes token.
  tokenLogin: true
  # Viewers may sign in at this issuer. Register the redirect URI URL/auth/callback there.
  oidc:
    issuer: ""
    clientID: ""
    # A Secret with the key clientSecret. Default: a public client.
    existingSecret: ""
    # The issuer's CA, if that is no public one: --set-file dashboard.oidc.ca=ca.crt
    ca: ""
    scopes: [openid, email, profile]
    # Only for an API server that does not trust the issuer. The dashboard may then act as these groups and users of
    # the issuer's, each with the prefix before it, and as nobody else. Only they can sign in.
    impersonate:
      groups: []
      users: []
      prefix: "oidc:"
      groupsClaim: groups
      userClaim: email
  session:
    lifetime: 12h
    # A Secret with at least 32 random bytes under the key "key". Default: the dashboard makes a key.
    existingSecret: ""
  ingress:
    enabled: false
    className: ""
    annotations: {}
    # A Secret with tls.crt and tls.key for the host of url. Default: the controller's own certificate.
    tlsSecret: ""
  service:
    type: ClusterIP
    annotations: {}
  # A Secret with tls.crt and tls.key, with which the pods serve HTTPS themselves.
  tlsSecret: ""
  # Opens only the dashboard's port, to the NetworkPolicy peers in allowFrom, or else to all.
  networkPolicy: true
  allowFrom: []
  # Such as HTTPS_PROXY and NO_PROXY, to reach the issuer.
  env: []
  replicas: 2
  podDisruptionBudget: true
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}

# cert-manager makes the webhooks' certificate. Needs internalCertManagement.enable: false in the Configuration.
enableCertManager: false
certManager:
  # Default: an authority of the release's own.
  issuerRef: {}

# A ServiceMonitor, and the right to scrape for the ServiceAccount below.
enablePrometheus: false
metrics:
  prometheusNamespace: monitoring
  prometheusServiceAccount: prometheus-k8s
  # For the ServiceMonitor and the PrometheusRule, so that your Prometheus selects them.
  labels: {}
  # Makes a PrometheusRule: --set-file metrics.alertRules=deploy/monitoring/alerts.yaml
  alertRules: ""
