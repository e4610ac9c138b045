# Made from the chart by: go test ./test/deploy -run TestManifests -rewrite
# See docs/guides/gitops.md.
---
# Source: docket/templates/nats.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  namespace: "kueue-system"
  name: docket-nats
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: nats
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: docket
      app.kubernetes.io/instance: "docket"
      app.kubernetes.io/component: nats
  policyTypes: [Ingress]
  ingress:
  - ports: [{port: 4222}]
    from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: docket
          app.kubernetes.io/instance: "docket"
          app.kubernetes.io/component: ingest
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: docket
          app.kubernetes.io/instance: "docket"
          app.kubernetes.io/component: scheduler
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: docket
          app.kubernetes.io/instance: "docket"
          app.kubernetes.io/component: actuator
  - ports: [{port: 6222}]
    from:
    - podSelector:
        matchLabels:
          app.kubernetes.io/name: docket
          app.kubernetes.io/instance: "docket"
          app.kubernetes.io/component: nats
---
# Source: docket/templates/budgets.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  namespace: "kueue-system"
  name: docket-ingest
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: docket
      app.kubernetes.io/instance: "docket"
      app.kubernetes.io/component: ingest
---
# Source: docket/templates/budgets.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  namespace: "kueue-system"
  name: docket-scheduler
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: scheduler
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: docket
      app.kubernetes.io/instance: "docket"
      app.kubernetes.io/component: scheduler
---
# Source: docket/templates/budgets.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  namespace: "kueue-system"
  name: docket-actuator
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: actuator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: docket
      app.kubernetes.io/instance: "docket"
      app.kubernetes.io/component: actuator
---
# Source: docket/templates/nats-secrets.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: "kueue-system"
  name: docket-nats
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: nats
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
automountServiceAccountToken: false
---
# Source: docket/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: "kueue-system"
  name: docket-ingest
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
---
# Source: docket/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: "kueue-system"
  name: docket-scheduler
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: scheduler
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
---
# Source: docket/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: "kueue-system"
  name: docket-actuator
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: actuator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
---
# Source: docket/templates/nats-secrets.yaml
# The first NATS pod fills it, and an upgrade leaves that alone.
apiVersion: v1
kind: Secret
metadata:
  namespace: "kueue-system"
  name: docket-nats-passwords
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: nats
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
type: Opaque
---
# Source: docket/templates/webhook.yaml
# Ingest fills it. It is here so that it goes with the release.
apiVersion: v1
kind: Secret
metadata:
  namespace: "kueue-system"
  name: "docket-webhook-cert"
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
---
# Source: docket/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: "kueue-system"
  name: docket-config
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
data:
  config.yaml: |
    apiVersion: config.kueue.x-k8s.io/v1beta2
    kind: Configuration
    integrations:
      frameworks: [batch/job]
---
# Source: docket/templates/nats.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: "kueue-system"
  name: docket-nats
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: nats
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
data:
  nats.conf: |
    server_name: $POD_NAME
    listen: ":4222"
    http: ":8222"
    jetstream {
      store_dir: "/var/lib/nats"
      # Otherwise a power loss can take back decisions that were acted on.
      sync_interval: always
      # Nine tenths of the volume. By default it follows the free space at each start.
      max_file_store: 29472MB
    }
    # Docket's NATS users, for the chart, the compose file and servers of your own.
    # "reader" is for docket replay, verify and log export.
    authorization {
      # In seconds. The default of 2 is too short for a starved node.
      timeout: 10
      users: [
        {
          user: ingest, password: $INGEST_PASSWORD
          permissions {
            publish: [
              "docket-control.leader.ingest", "docket-control.ask.*", "docket-control.read.*", "docket.*.facts"
              "$JS.API.INFO", "$JS.API.STREAM.INFO.DOCKET", "$JS.API.STREAM.MSG.GET.DOCKET"
              "$JS.API.STREAM.CREATE.DOCKET", "$JS.API.STREAM.UPDATE.DOCKET"
            ]
            subscribe: ["_INBOX.>", "docket-control.leader.*", "docket-control.vouch", "docket-control.answer.*"]
            allow_responses: true
          }
        }
        {
          user: scheduler, password: $SCHEDULER_PASSWORD
          permissions {
            publish: [
              "docket-control.leader.scheduler", "docket-control.vouch", "docket-control.answer.*", "docket.*.cycles", "$O.DOCKET_SNAPSHOTS.>"
              "$JS.API.INFO", "$JS.API.STREAM.INFO.DOCKET", "$JS.API.STREAM.MSG.GET.DOCKET"
              "$JS.API.STREAM.CREATE.DOCKET", "$JS.API.STREAM.UPDATE.DOCKET", "$JS.API.STREAM.PURGE.DOCKET"
              "$JS.API.CONSUMER.CREATE.DOCKET.>", "$JS.API.CONSUMER.MSG.NEXT.DOCKET.>", "$JS.API.CONSUMER.DELETE.DOCKET.>"
              "$JS.API.STREAM.INFO.OBJ_DOCKET_SNAPSHOTS", "$JS.API.STREAM.MSG.GET.OBJ_DOCKET_SNAPSHOTS"
              "$JS.API.STREAM.CREATE.OBJ_DOCKET_SNAPSHOTS", "$JS.API.STREAM.UPDATE.OBJ_DOCKET_SNAPSHOTS"
              "$JS.API.STREAM.PURGE.OBJ_DOCKET_SNAPSHOTS"
            ]
            subscribe: ["_INBOX.>", "docket-control.leader.scheduler", "docket-control.ask.*", "docket-control.read.*"]
            allow_responses: true
          }
        }
        {
          user: actuator, password: $ACTUATOR_PASSWORD
          permissions {
            publish: [
              "docket-control.leader.actuator"
              "$JS.API.INFO", "$JS.API.STREAM.INFO.DOCKET", "$JS.API.STREAM.MSG.GET.DOCKET"
              "$JS.API.STREAM.CREATE.DOCKET", "$JS.API.STREAM.UPDATE.DOCKET"
              "$JS.API.CONSUMER.CREATE.DOCKET.>", "$JS.API.CONSUMER.MSG.NEXT.DOCKET.>", "$JS.API.CONSUMER.DELETE.DOCKET.>"
              "$JS.API.STREAM.INFO.OBJ_DOCKET_SNAPSHOTS", "$JS.API.STREAM.MSG.GET.OBJ_DOCKET_SNAPSHOTS"
            ]
            subscribe: ["_INBOX.>", "docket-control.leader.actuator"]
            allow_responses: true
          }
        }
        {
          user: reader, password: $READER_PASSWORD
          permissions {
            publish: [
              "$JS.API.INFO", "$JS.API.STREAM.INFO.DOCKET", "$JS.API.STREAM.MSG.GET.DOCKET"
              "$JS.API.CONSUMER.CREATE.DOCKET.>", "$JS.API.CONSUMER.MSG.NEXT.DOCKET.>", "$JS.API.CONSUMER.DELETE.DOCKET.>"
              "$JS.API.STREAM.INFO.OBJ_DOCKET_SNAPSHOTS", "$JS.API.STREAM.MSG.GET.OBJ_DOCKET_SNAPSHOTS"
            ]
            subscribe: ["_INBOX.>"]
          }
        }
      ]
    }
---
# Source: docket/templates/batch-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-batch-admin-role
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: batch-admin
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
aggregationRule:
  clusterRoleSelectors: [{matchLabels: {rbac.kueue.x-k8s.io/batch-admin: "true"}}]
---
# Source: docket/templates/batch-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-batch-user-role
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: batch-user
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
aggregationRule:
  clusterRoleSelectors: [{matchLabels: {rbac.kueue.x-k8s.io/batch-user: "true"}}]
---
# Source: docket/templates/batch-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: docket-batch-user
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: batch-user
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
    rbac.kueue.x-k8s.io/batch-user: "true"
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- {apiGroups: [kueue.x-k8s.io], resources: [localqueues, workloads], verbs: [get, list, watch]}
- {apiGroups: [kueue.x-k8s.io], resources: [localqueues/status, workloads/status], verbs: [get]}
- {apiGroups: [visibility.kueue.x-k8s.io], resources: [localqueues/pendingworkloads], verbs: [get, list, watch]}
- {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [batch], resources: [jobs/status], verbs: [get]}
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets/status], verbs: [get]}
- {apiGroups: [kubeflow.org], resources: [jaxjobs], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [kubeflow.org], resources: [jaxjobs/status], verbs: [get]}
- {apiGroups: [kubeflow.org], resources: [mpijobs], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [kubeflow.org], resources: [mpijobs/status], verbs: [get]}
- {apiGroups: [kubeflow.org], resources: [paddlejobs], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [kubeflow.org], resources: [paddlejobs/status], verbs: [get]}
- {apiGroups: [kubeflow.org], resources: [pytorchjobs], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [kubeflow.org], resources: [pytorchjobs/status], verbs: [get]}
- {apiGroups: [kubeflow.org], resources: [tfjobs], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [kubeflow.org], resources: [tfjobs/status], verbs: [get]}
- {apiGroups: [kubeflow.org], resources: [xgboostjobs], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [kubeflow.org], resources: [xgboostjobs/status], verbs: [get]}
- {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets/status], verbs: [get]}
- {apiGroups: [ray.io], resources: [rayclusters], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [ray.io], resources: [rayclusters/status], verbs: [get]}
- {apiGroups: [ray.io], resources: [rayjobs], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [ray.io], resources: [rayjobs/status], verbs: [get]}
- {apiGroups: [ray.io], resources: [rayservices], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [ray.io], resources: [rayservices/status], verbs: [get]}
- {apiGroups: [sparkoperator.k8s.io], resources: [sparkapplications], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [sparkoperator.k8s.io], resources: [sparkapplications/status], verbs: [get]}
- {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [trainer.kubeflow.org], resources: [trainjobs/status], verbs: [get]}
---
# Source: docket/templates/batch-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: docket-batch-admin
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: batch-admin
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
- {apiGroups: [kueue.x-k8s.io], resources: [clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloads], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [kueue.x-k8s.io], resources: [clusterqueues/status, cohorts/status], verbs: [get]}
- {apiGroups: [docket-queue.github.io], resources: [queuepolicies, reservations], verbs: [get, list, watch, create, update, patch, delete]}
- {apiGroups: [visibility.kueue.x-k8s.io], resources: [clusterqueues/pendingworkloads], verbs: [get, list, watch]}
- {apiGroups: [query.docket-queue.github.io], resources: [log], verbs: [list, watch]}
---
# Source: docket/templates/metrics.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: docket-metrics-reader
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: metrics
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
---
# Source: docket/templates/query.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: docket-query
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
rules:
- apiGroups: [query.docket-queue.github.io]
  resources: [decisions, domains, explanation, history, namespaces, preemptions, queues, report, search, timeline, workloads]
  verbs: [list, watch]
# Its CA bundle tells the commands whether a --server is Docket.
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [cohorts.kueue.x-k8s.io], verbs: [get]}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: docket-ingest
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
rules:
# Who may scrape it, or ask it questions.
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
# What it reports.
- {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [limitranges], verbs: [list, watch]}
- {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list, watch]}
- {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
- {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests], verbs: [list, watch]}
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks, clusterqueues, cohorts, localqueues, multikueueclusters, multikueueconfigs,
    provisioningrequestconfigs, resourceflavors, topologies, workloadpriorityclasses, workloads]
  verbs: [get, list, watch]
- {apiGroups: [docket-queue.github.io], resources: [queuepolicies, reservations], verbs: [list, watch]}
- {apiGroups: ["batch"], resources: ["jobs"], verbs: [list, watch]}
# Watched only while a ResourceFlavor names a Topology.
- {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
# To tell a job whose pods have finished containers from one that is not ready, and to find pods that no status shows.
- {apiGroups: [""], resources: [pods], verbs: [list]}
# The webhooks look for a queued owner, also through kinds that are not queued.
- {apiGroups: ["apps"], resources: ["replicasets"], verbs: [get]}
- {apiGroups: ["batch"], resources: ["jobs"], verbs: [get]}
- {apiGroups: ["apps"], resources: ["deployments"], verbs: [get]}
- {apiGroups: ["jobset.x-k8s.io"], resources: ["jobsets"], verbs: [get]}
- {apiGroups: ["kubeflow.org"], resources: ["jaxjobs"], verbs: [get]}
- {apiGroups: ["kubeflow.org"], resources: ["mpijobs"], verbs: [get]}
- {apiGroups: ["kubeflow.org"], resources: ["paddlejobs"], verbs: [get]}
- {apiGroups: ["kubeflow.org"], resources: ["pytorchjobs"], verbs: [get]}
- {apiGroups: ["kubeflow.org"], resources: ["tfjobs"], verbs: [get]}
- {apiGroups: ["kubeflow.org"], resources: ["xgboostjobs"], verbs: [get]}
- {apiGroups: ["leaderworkerset.x-k8s.io"], resources: ["leaderworkersets"], verbs: [get]}
- {apiGroups: [""], resources: ["pods"], verbs: [get]}
- {apiGroups: ["ray.io"], resources: ["rayclusters"], verbs: [get]}
- {apiGroups: ["ray.io"], resources: ["rayjobs"], verbs: [get]}
- {apiGroups: ["ray.io"], resources: ["rayservices"], verbs: [get]}
- {apiGroups: ["sparkoperator.k8s.io"], resources: ["sparkapplications"], verbs: [get]}
- {apiGroups: ["apps"], resources: ["statefulsets"], verbs: [get]}
- {apiGroups: ["trainer.kubeflow.org"], resources: ["trainjobs"], verbs: [get]}
- {apiGroups: ["workload.codeflare.dev"], resources: ["appwrappers"], verbs: [get]}
# Only as dry runs, which show that the webhooks are called.
- {apiGroups: [kueue.x-k8s.io], resources: [clusterqueues, resourceflavors], verbs: [create]}
# What it installs. RBAC cannot tie "create" to a name.
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [create, list, watch]}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, update]
  resourceNames:
  - admissionchecks.kueue.x-k8s.io
  - clusterqueues.kueue.x-k8s.io
  - cohorts.kueue.x-k8s.io
  - localqueues.kueue.x-k8s.io
  - multikueueclusters.kueue.x-k8s.io
  - multikueueconfigs.kueue.x-k8s.io
  - provisioningrequestconfigs.kueue.x-k8s.io
  - resourceflavors.kueue.x-k8s.io
  - topologies.kueue.x-k8s.io
  - workloadpriorityclasses.kueue.x-k8s.io
  - workloads.kueue.x-k8s.io
  - queuepolicies.docket-queue.github.io
  - reservations.docket-queue.github.io
- {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations], verbs: [create]}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [docket-mutating, docket-validating]
  verbs: [get, list, watch, update]
- {apiGroups: [apiregistration.k8s.io], resources: [apiservices], resourceNames: [v1.query.docket-queue.github.io, v1beta2.visibility.kueue.x-k8s.io, v1beta1.visibility.kueue.x-k8s.io], verbs: [get, delete]}
- {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [create]}
- {apiGroups: [apiregistration.k8s.io], resources: [apiservices], resourceNames: [v1.query.docket-queue.github.io, v1beta2.visibility.kueue.x-k8s.io, v1beta1.visibility.kueue.x-k8s.io], verbs: [list, watch, update]}
# Whether Kueue or another Docket runs.
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [docket, "c1f6bfd2.kueue.x-k8s.io"], verbs: [get]}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: docket-scheduler
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: scheduler
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
rules:
# Who may scrape it, or ask it questions.
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
# It decides from the log alone.
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: docket-actuator
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: actuator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
rules:
# Who may scrape it, or ask it questions.
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
- {apiGroups: [kueue.x-k8s.io], resources: [cohorts, localqueues, multikueueclusters, provisioningrequestconfigs], verbs: [get, list, watch]}
- {apiGroups: [kueue.x-k8s.io], resources: [admissionchecks, clusterqueues, resourceflavors, topologies], verbs: [get, list, watch, patch]}
- {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [get, list, watch, create, patch, delete]}
# It checks its own Workloads, which spares them the webhook, and gives them their job's user.
- {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [skip-validation, name-user]}
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks/status, clusterqueues/status, cohorts/status, localqueues/status, multikueueclusters/status, workloads/status]
  verbs: [patch]
- {apiGroups: [docket-queue.github.io], resources: [queuepolicies, reservations], verbs: [get, list, watch]}
- {apiGroups: [docket-queue.github.io], resources: [queuepolicies/status, reservations/status], verbs: [patch]}
- {apiGroups: [""], resources: [events], verbs: [get, list, watch, create, patch]}
- {apiGroups: [""], resources: [podtemplates], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests], verbs: [get, list, watch, create, delete]}
# It ungates pods: those that it sends to their nodes, and those of elastic jobs, which may outlast their feature gate.
# It also tells a victim's pods when they will be stopped.
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch, patch]}
# It fails the placed pods whose node is lost.
- {apiGroups: [""], resources: [pods/status], verbs: [patch]}
# It deletes an elastic job's pods that a preemptor takes, that were ungated by hand and have no quota, or that were orphaned behind the gate.
- {apiGroups: [""], resources: [pods], verbs: [delete]}
# Some clusters ask for "finalizers" of whoever makes an object an owner.
- {apiGroups: [kueue.x-k8s.io], resources: [workloads/finalizers], verbs: [update]}
- {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests/finalizers], verbs: [update]}
- {apiGroups: ["batch"], resources: ["jobs"], verbs: [get, list, watch, patch, delete]}
- {apiGroups: ["batch"], resources: ["jobs/status"], verbs: [patch]}
- {apiGroups: ["batch"], resources: ["jobs/finalizers"], verbs: [update]}
# Whether Kueue or another Docket runs.
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [docket, "c1f6bfd2.kueue.x-k8s.io"], verbs: [get]}
---
# Source: docket/templates/query.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: docket-query
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: docket-query}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: docket-ingest
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: docket-ingest}
subjects:
- {kind: ServiceAccount, namespace: "kueue-system", name: docket-ingest}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: docket-scheduler
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: scheduler
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: docket-scheduler}
subjects:
- {kind: ServiceAccount, namespace: "kueue-system", name: docket-scheduler}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: docket-actuator
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: actuator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: docket-actuator}
subjects:
- {kind: ServiceAccount, namespace: "kueue-system", name: docket-actuator}
---
# Source: docket/templates/nats-secrets.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: "kueue-system"
  name: docket-nats
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: nats
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
rules:
- {apiGroups: [""], resources: [secrets], resourceNames: ["docket-nats-passwords"], verbs: [get, update]}
- {apiGroups: [""], resources: [secrets], resourceNames: ["docket-nats"], verbs: [get]}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: "kueue-system"
  name: docket-signing-key
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
rules:
- {apiGroups: [""], resources: [secrets], verbs: [create]}
- {apiGroups: [""], resources: [secrets], resourceNames: [docket-signing-key], verbs: [get]}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: "kueue-system"
  name: docket-sign
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: actuator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
rules:
- {apiGroups: [""], resources: [secrets], resourceNames: [docket-signing-key], verbs: [get]}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: ingest
    app.kubernetes.io/instance: docket
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: docket
    app.kubernetes.io/version: 0.1.0
  name: docket-lease
  namespace: kube-system
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [docket], verbs: [update]}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  namespace: "kueue-system"
  name: docket-webhook-cert
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
rules:
- {apiGroups: [""], resources: [secrets], verbs: [create]}
- {apiGroups: [""], resources: [secrets], resourceNames: ["docket-webhook-cert"], verbs: [get, list, watch, update]}
---
# Source: docket/templates/nats-secrets.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: "kueue-system"
  name: docket-nats
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: nats
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: docket-nats}
subjects:
- {kind: ServiceAccount, namespace: "kueue-system", name: docket-nats}
---
# Source: docket/templates/query.yaml
# How ingest knows the API server from a stranger, and a user's certificate. Also without apiServices: the API server calls until ingest has removed them.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: kube-system
  name: docket-front-proxy
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects:
- {kind: ServiceAccount, namespace: "kueue-system", name: docket-ingest}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: "kueue-system"
  name: docket-signing-key
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: docket-signing-key}
subjects:
- {kind: ServiceAccount, namespace: "kueue-system", name: docket-ingest}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: "kueue-system"
  name: docket-sign
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: actuator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: docket-sign}
subjects:
- {kind: ServiceAccount, namespace: "kueue-system", name: docket-actuator}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: ingest
    app.kubernetes.io/instance: docket
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/name: docket
    app.kubernetes.io/version: 0.1.0
  name: docket-lease
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: docket-lease}
subjects:
- {kind: ServiceAccount, namespace: "kueue-system", name: docket-ingest}
---
# Source: docket/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: "kueue-system"
  name: docket-webhook-cert
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: docket-webhook-cert}
subjects:
- {kind: ServiceAccount, namespace: "kueue-system", name: docket-ingest}
---
# Source: docket/templates/metrics.yaml
apiVersion: v1
kind: Service
metadata:
  namespace: "kueue-system"
  name: docket-ingest-metrics
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
    docket-queue.github.io/metrics: "true"
spec:
  clusterIP: None
  # A replica that is not ready is the one to look at.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
  ports: [{name: https, port: 8443, targetPort: metrics}]
---
# Source: docket/templates/metrics.yaml
apiVersion: v1
kind: Service
metadata:
  namespace: "kueue-system"
  name: docket-scheduler-metrics
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: scheduler
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
    docket-queue.github.io/metrics: "true"
spec:
  clusterIP: None
  # A replica that is not ready is the one to look at.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: scheduler
  ports: [{name: https, port: 8443, targetPort: metrics}]
---
# Source: docket/templates/metrics.yaml
apiVersion: v1
kind: Service
metadata:
  namespace: "kueue-system"
  name: docket-actuator-metrics
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: actuator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
    docket-queue.github.io/metrics: "true"
spec:
  clusterIP: None
  # A replica that is not ready is the one to look at.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: actuator
  ports: [{name: https, port: 8443, targetPort: metrics}]
---
# Source: docket/templates/nats.yaml
apiVersion: v1
kind: Service
metadata:
  namespace: "kueue-system"
  name: docket-nats
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: nats
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
spec:
  clusterIP: None
  # The servers must find each other before any is ready.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: nats
  ports:
  # The server speaks first, which a mesh must be told.
  - {name: client, port: 4222, appProtocol: tcp}
  - {name: route, port: 6222, appProtocol: tcp}
---
# Source: docket/templates/webhook.yaml
apiVersion: v1
kind: Service
metadata:
  namespace: "kueue-system"
  name: "docket-webhook"
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
spec:
  selector:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
  ports: [{name: https, port: 443, targetPort: webhook}]
---
# Source: docket/templates/deployments.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: "kueue-system"
  name: docket-ingest
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
spec:
  replicas: 2
  # The time that a ready pod takes to be in the webhooks' Service on every node.
  minReadySeconds: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: docket
      app.kubernetes.io/instance: "docket"
      app.kubernetes.io/component: ingest
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        app.kubernetes.io/component: ingest
        app.kubernetes.io/instance: docket
        app.kubernetes.io/managed-by: Helm
        app.kubernetes.io/name: docket
        app.kubernetes.io/version: 0.1.0
      annotations:
        docket-queue.github.io/configuration: 90fbeb815251980cae00d4a4932964ab07a60c5a58f120ae4dbc9e0edad751bc
    spec:
      serviceAccountName: docket-ingest
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      enableServiceLinks: false
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: docket
            app.kubernetes.io/instance: "docket"
            app.kubernetes.io/component: ingest
      containers:
      - name: ingest
        image: "docket:0.1.0"
        imagePullPolicy: IfNotPresent
        command: [ingest]
        args:
        - --log-level=info
        - --log-format=json
        - --http-addr=:8081
        - --metrics-addr=:8443
        - "--nats-url=nats://docket-nats-0.docket-nats.kueue-system.svc:4222"
        - --nats-replicas=1
        - --nats-user=ingest
        - --nats-password-file=/etc/docket/nats-login/password
        - --config=/etc/docket/config/config.yaml
        - --install
        - --webhook-addr=:9443
        - --webhook-service=docket-webhook
        - --max-waiting=200000
        - --webhook-secret=docket-webhook-cert
        env:
        - name: MEMORY_LIMIT_MIB
          valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}
        - name: GOMEMLIMIT
          value: $(MEMORY_LIMIT_MIB)000000
        ports:
        - {name: health, containerPort: 8081}
        - {name: metrics, containerPort: 8443}
        - {name: webhook, containerPort: 9443}
        livenessProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
        readinessProbe: {httpGet: {path: /readyz, port: health}, periodSeconds: 1, timeoutSeconds: 5}
        # The API server sends requests for a moment longer.
        lifecycle: {preStop: {sleep: {seconds: 5}}}
        securityContext:
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          limits:
            memory: 2Gi
          requests:
            cpu: 200m
            memory: 256Mi
        volumeMounts:
        - {name: nats-login, mountPath: /etc/docket/nats-login, readOnly: true}
        - {name: config, mountPath: /etc/docket/config, readOnly: true}
      volumes:
      - {name: nats-login, secret: {secretName: "docket-nats-passwords", items: [{key: ingest, path: password}]}}
      - {name: config, configMap: {name: docket-config}}
---
# Source: docket/templates/deployments.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: "kueue-system"
  name: docket-scheduler
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: scheduler
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: docket
      app.kubernetes.io/instance: "docket"
      app.kubernetes.io/component: scheduler
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        app.kubernetes.io/component: scheduler
        app.kubernetes.io/instance: docket
        app.kubernetes.io/managed-by: Helm
        app.kubernetes.io/name: docket
        app.kubernetes.io/version: 0.1.0
      annotations:
        docket-queue.github.io/configuration: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    spec:
      serviceAccountName: docket-scheduler
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      enableServiceLinks: false
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: docket
            app.kubernetes.io/instance: "docket"
            app.kubernetes.io/component: scheduler
      containers:
      - name: scheduler
        image: "docket:0.1.0"
        imagePullPolicy: IfNotPresent
        command: [scheduler]
        args:
        - --log-level=info
        - --log-format=json
        - --http-addr=:8081
        - --metrics-addr=:8443
        - "--nats-url=nats://docket-nats-0.docket-nats.kueue-system.svc:4222"
        - --nats-replicas=1
        - --nats-wait
        - --nats-user=scheduler
        - --nats-password-file=/etc/docket/nats-login/password
        - --data-dir=/var/lib/docket
        env:
        - name: MEMORY_LIMIT_MIB
          valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}
        - name: GOMEMLIMIT
          value: $(MEMORY_LIMIT_MIB)000000
        ports:
        - {name: health, containerPort: 8081}
        - {name: metrics, containerPort: 8443}
        livenessProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
        readinessProbe: {httpGet: {path: /readyz, port: health}, periodSeconds: 2, timeoutSeconds: 5}
        securityContext:
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          limits:
            memory: 2Gi
          requests:
            cpu: 200m
            memory: 256Mi
        volumeMounts:
        - {name: nats-login, mountPath: /etc/docket/nats-login, readOnly: true}
        - {name: data, mountPath: /var/lib/docket}
      volumes:
      - {name: nats-login, secret: {secretName: "docket-nats-passwords", items: [{key: scheduler, path: password}]}}
      - {name: data, emptyDir: {}}
---
# Source: docket/templates/deployments.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: "kueue-system"
  name: docket-actuator
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: actuator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: docket
      app.kubernetes.io/instance: "docket"
      app.kubernetes.io/component: actuator
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        app.kubernetes.io/component: actuator
        app.kubernetes.io/instance: docket
        app.kubernetes.io/managed-by: Helm
        app.kubernetes.io/name: docket
        app.kubernetes.io/version: 0.1.0
      annotations:
        docket-queue.github.io/configuration: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    spec:
      serviceAccountName: docket-actuator
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      enableServiceLinks: false
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: docket
            app.kubernetes.io/instance: "docket"
            app.kubernetes.io/component: actuator
      containers:
      - name: actuator
        image: "docket:0.1.0"
        imagePullPolicy: IfNotPresent
        command: [actuator]
        args:
        - --log-level=info
        - --log-format=json
        - --http-addr=:8081
        - --metrics-addr=:8443
        - "--nats-url=nats://docket-nats-0.docket-nats.kueue-system.svc:4222"
        - --nats-replicas=1
        - --nats-wait
        - --nats-user=actuator
        - --nats-password-file=/etc/docket/nats-login/password
        env:
        - name: MEMORY_LIMIT_MIB
          valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}
        - name: GOMEMLIMIT
          value: $(MEMORY_LIMIT_MIB)000000
        ports:
        - {name: health, containerPort: 8081}
        - {name: metrics, containerPort: 8443}
        livenessProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
        readinessProbe: {httpGet: {path: /readyz, port: health}, periodSeconds: 2, timeoutSeconds: 5}
        securityContext:
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          limits:
            memory: 4Gi
          requests:
            cpu: 200m
            memory: 512Mi
        volumeMounts:
        - {name: nats-login, mountPath: /etc/docket/nats-login, readOnly: true}
      volumes:
      - {name: nats-login, secret: {secretName: "docket-nats-passwords", items: [{key: actuator, path: password}]}}
---
# Source: docket/templates/nats.yaml
apiVersion: apps/v1
kind: StatefulSet
metadata:
  namespace: "kueue-system"
  name: docket-nats
  labels:
    app.kubernetes.io/name: docket
    app.kubernetes.io/instance: "docket"
    app.kubernetes.io/component: nats
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: Helm
  annotations: {docket-queue.github.io/servers: "1"}
spec:
  replicas: 1
  serviceName: docket-nats
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: docket
      app.kubernetes.io/instance: "docket"
      app.kubernetes.io/component: nats
  volumeClaimTemplates:
  - metadata: {name: log}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 32Gi}}
  template:
    metadata:
      labels:
        app.kubernetes.io/component: nats
        app.kubernetes.io/instance: docket
        app.kubernetes.io/managed-by: Helm
        app.kubernetes.io/name: docket
        app.kubernetes.io/version: 0.1.0
      annotations:
        docket-queue.github.io/configuration: 9f0268f096102d68ac221bdd9b09e87795e59d697273e923ee3f901b480b0d5f
    spec:
      automountServiceAccountToken: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      enableServiceLinks: false
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: docket
            app.kubernetes.io/instance: "docket"
            app.kubernetes.io/component: nats
      serviceAccountName: docket-nats
      serviceAccount: docket-nats
      initContainers:
      - name: secrets
        image: "docket:0.1.0"
        imagePullPolicy: IfNotPresent
        command: [docket, nats-secrets]
        args:
        - --namespace=kueue-system
        - --passwords=docket-nats-passwords
        - --former-passwords=docket-nats
        securityContext:
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          limits:
            memory: 2Gi
          requests:
            cpu: 200m
            memory: 256Mi
        volumeMounts:
        # The server's container gets no token.
        - {name: account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      containers:
      - name: nats
        image: "nats:2.15.3-alpine"
        imagePullPolicy: IfNotPresent
        command: [nats-server, --config, /etc/nats/nats.conf]
        env:
        - name: MEMORY_LIMIT_MIB
          valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}
        - name: GOMEMLIMIT
          value: $(MEMORY_LIMIT_MIB)000000
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: POD_NAME, value: "'$(POD)'"}
        - {name: INGEST, valueFrom: {secretKeyRef: {name: "docket-nats-passwords", key: ingest}}}
        - {name: INGEST_PASSWORD, value: "'$(INGEST)'"}
        - {name: SCHEDULER, valueFrom: {secretKeyRef: {name: "docket-nats-passwords", key: scheduler}}}
        - {name: SCHEDULER_PASSWORD, value: "'$(SCHEDULER)'"}
        - {name: ACTUATOR, valueFrom: {secretKeyRef: {name: "docket-nats-passwords", key: actuator}}}
        - {name: ACTUATOR_PASSWORD, value: "'$(ACTUATOR)'"}
        - {name: READER, valueFrom: {secretKeyRef: {name: "docket-nats-passwords", key: reader}}}
        - {name: READER_PASSWORD, value: "'$(READER)'"}
        ports:
        - {name: client, containerPort: 4222}
        - {name: route, containerPort: 6222}
        - {name: health, containerPort: 8222}
        # A rolling update goes on only once this server has caught up.
        startupProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 900}
        readinessProbe: {httpGet: {path: "/healthz?js-server-only=true", port: health}, periodSeconds: 5, timeoutSeconds: 5}
        # After a failed write, as on a full disk, a server takes no more until it restarts. In a cluster, another takes its place.
        livenessProbe: {httpGet: {path: "/healthz", port: health}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
        securityContext:
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          limits:
            memory: 2Gi
          requests:
            cpu: 200m
            memory: 256Mi
        volumeMounts:
        - {name: config, mountPath: /etc/nats, readOnly: true}
        - {name: log, mountPath: /var/lib/nats}
      volumes:
      - {name: config, configMap: {name: docket-nats}}
      - name: account
        projected:
          sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3600}
          - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
