# Sets every section of v1beta2.
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
namespace: queues
manageJobsWithoutQueueName: true
managedJobsNamespaceSelector:
  matchLabels: {queued: "true"}
integrations:
  frameworks: [batch/job, deployment]
  externalFrameworks: [Foo.v1.example.com]
  labelKeysToCopy: [team]
resources:
  quotaCheckStrategy: BlockUndeclared
  excludeResourcePrefixes: [network.example.com/]
  transformations:
  - input: example.com/slice
    multiplyBy: example.com/gpu
    outputs: {example.com/memory: 5Gi, example.com/credits: 0.5}
  deviceClassMappings:
  - name: example.com/gpu
    deviceClassNames: [gpu.example.com]
    sources:
    - counter: {name: memory, driver: example.com, deviceSelector: {cel: {expression: "true"}}}
waitForPodsReady:
  timeout: 10m
  recoveryTimeout: 0s
  blockAdmission: true
  requeuingStrategy: {timestamp: Creation, backoffLimitCount: 3, backoffBaseSeconds: 0, backoffMaxSeconds: 9}
fairSharing:
  preemptionStrategies: [LessThanInitialShare]
admissionFairSharing:
  usageHalfLifeTime: 24h
  resourceWeights: {cpu: 0.5}
objectRetentionPolicies:
  workloads: {afterFinished: 0s, afterDeactivatedByKueue: 1h}
multiKueue:
  gcInterval: 0s
  dispatcherName: kueue.x-k8s.io/multikueue-dispatcher-incremental
  incrementalDispatcherConfig: {stepSize: 2}
  externalFrameworks: [{name: Foo.v1.example.com}]
  clusterProfile:
    accessProviders:
    - name: cloud
      execConfig: {apiVersion: client.authentication.k8s.io/v1, command: login, interactiveMode: Never}
featureGates:
  ShortWorkloadNames: true
  PartialAdmission: false
  MultiKueue: true
webhook: {host: 127.0.0.1, port: 8443, certDir: /certs}
internalCertManagement: {enable: false}
tls:
  minVersion: VersionTLS12
  cipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305]
  curvePreferences: [29, 23]
health:
  healthProbeBindAddress: :9000
  readinessEndpointName: ready
  livenessEndpointName: live
metrics:
  bindAddress: "0"
  enableClusterQueueResources: true
  localQueueMetrics: {}
  customLabels: [{name: team, sourceLabelKey: team, sourceKind: ClusterQueue}]
leaderElection:
  leaderElect: false
  resourceName: lease
  resourceNamespace: leases
  resourceLock: leases
  leaseDuration: 1m
  renewDeadline: 40s
  retryPeriod: 5s
clientConnection: {qps: -1}
controller:
  groupKindConcurrency: {Job.batch: 5}
  cacheSyncTimeout: 60000000000
visibilityServer: {bindAddress: 127.0.0.1, bindPort: 8000}
pprofBindAddress: :6060
