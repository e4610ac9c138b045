# The objects and edits of TestWebhooksAreCalledWheneverARuleApplies.
#
# An edit is a JSON merge patch. One with a status is written to that subresource.
# createOnly has the edits that Kubernetes refuses in an update. The test adds an
# edit for each of Docket's keys, as a label and as an annotation.
#
# @ stands for kueue.x-k8s.io/, $POD for a pod's spec, $STAMP for the stamp's key,
# and $OWNER for the fields of a reference to a queued controller.
- kind: Job
  object: {metadata: {labels: {@queue-name: q}}, spec: {parallelism: 4, completions: 4, template: {spec: $POD}}}
  templates: [spec.template]
  createOnly:
  - {metadata: {annotations: {@job-completions-equal-parallelism: "true"}}, spec: {completionMode: Indexed}}
  - {spec: {template: {spec: {resourceClaims: [{name: gpu}]}}}}
  - {metadata: {ownerReferences: [{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, $OWNER}]}}
  - {metadata: {ownerReferences: [{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, $OWNER}]}, spec: {template: {metadata: {labels: {@podset: a}}}}}
  edits:
  - {metadata: {annotations: {$STAMP: log/1/start}}, spec: {suspend: false, template: {metadata: {annotations: {@workload: w}}}}}
  - {metadata: {annotations: {$STAMP: log/2/stop, @stopping: "true"}}, spec: {suspend: true}}
  - {metadata: {annotations: {@stopping: null}}, spec: {template: {metadata: {annotations: {@workload: null}}}}}
  - {spec: {suspend: true}}
  - {spec: {parallelism: 3}}
  - {spec: {parallelism: 6, completions: 6}}
  - {spec: {completions: 3}}
  - {metadata: {annotations: {@job-min-parallelism: "2"}}}
  - {metadata: {annotations: {@job-min-parallelism: null}}, spec: {parallelism: 2}}
  - {metadata: {annotations: {@job-completions-equal-parallelism: "true"}}}
  - {spec: {template: {metadata: {annotations: {@podset-slice-required-topology: rack, @podset-slice-size: "2"}}}}}
  - {spec: {template: {metadata: {annotations: {@podset-slice-required-topology-constraints: '[{"topology": "rack", "size": 2}]'}}}}}
  - {spec: {template: {metadata: {annotations: {@podset-required-topology: rack}}}}}
  - {spec: {template: {metadata: {annotations: null}}}}

- kind: Pod
  object: {metadata: {labels: {@queue-name: q}}, spec: $POD}
  createOnly:
  - {spec: {nodeName: n1}}
  - {spec: {resourceClaims: [{name: gpu}]}}
  - {spec: {schedulingGates: [{name: @admission}]}}
  - {metadata: {finalizers: [@managed]}}
  - {metadata: {labels: {@podset: a}, ownerReferences: [{apiVersion: batch/v1, kind: Job, $OWNER}]}}
  - {metadata: {labels: {@queue-name: null}, annotations: {@pod-suspending-parent: statefulset}, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, $OWNER}]}}
  - {metadata: {annotations: {@pod-suspending-parent: deployment}}}
  - {metadata: {labels: {@pod-group-name: g}, annotations: {@pod-group-total-count: "2"}}}
  - {metadata: {labels: {@pod-group-name: g}, annotations: {@pod-group-total-count: "2", @retriable-in-group: "false"}}}
  edits:
  - {spec: {schedulingGates: null}}
  - {metadata: {finalizers: null}}
  - {metadata: {annotations: {@podset-required-topology: rack}}}

- kind: Deployment
  object: {metadata: {labels: {@queue-name: q}}, spec: {replicas: 2, template: {spec: $POD}}}
  templates: [spec.template]
  createOnly:
  - {metadata: {ownerReferences: [{apiVersion: workload.codeflare.dev/v1beta2, kind: AppWrapper, $OWNER}]}, spec: {template: {metadata: {labels: {@podset: a}}}}}
  edits: &serving
  - {status: {readyReplicas: 2, replicas: 2}}
  - {status: {readyReplicas: 0, replicas: 0}}
  - {spec: {replicas: 0}}
  - {spec: {replicas: 3}}
  - {spec: {template: {spec: {nodeName: n1}}}}
  - {spec: {template: {spec: {nodeSelector: {disk: fast}}}}}
  - {spec: {template: {metadata: null}}}
  - {spec: {template: {metadata: {annotations: {@podset-slice-required-topology: rack, @podset-slice-size: "2"}}}}}

- kind: StatefulSet
  object: {metadata: {labels: {@queue-name: q}}, spec: {replicas: 2, template: {spec: $POD}}}
  templates: [spec.template]
  createOnly:
  - metadata: {labels: null, ownerReferences: [{apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet, $OWNER}]}
    spec: {template: {metadata: {annotations: {@pod-suspending-parent: leaderworkerset.x-k8s.io/leaderworkerset}}}}
  edits: *serving

- kind: LeaderWorkerSet
  object: {metadata: {labels: {@queue-name: q}}, spec: {leaderWorkerTemplate: {size: 3, leaderTemplate: {spec: $POD}, workerTemplate: {spec: $POD}}}}
  templates: [spec.leaderWorkerTemplate.leaderTemplate, spec.leaderWorkerTemplate.workerTemplate]
  edits:
  - {status: {readyReplicas: 1}}
  - {spec: {replicas: 3}}
  - {spec: {leaderWorkerTemplate: {size: 4}}}
  - {spec: {leaderWorkerTemplate: {leaderTemplate: null}}}
  - {spec: {leaderWorkerTemplate: {leaderTemplate: {spec: $POD}}}}
  - {spec: {leaderWorkerTemplate: {workerTemplate: {spec: {nodeName: n1}}}}}
  - {spec: {leaderWorkerTemplate: {workerTemplate: {metadata: null}}}}
  - spec:
      leaderWorkerTemplate:
        leaderTemplate: {metadata: &grouped {annotations: {@podset-group-name: g, @podset-required-topology: rack}}, spec: $POD}
        workerTemplate: {metadata: *grouped}
  - spec:
      leaderWorkerTemplate:
        leaderTemplate: {metadata: &ungrouped {annotations: {@podset-group-name: null}}, spec: $POD}
        workerTemplate: {metadata: *ungrouped}

- kind: PyTorchJob
  object: {metadata: {labels: {@queue-name: q}}, spec: {pytorchReplicaSpecs: {Worker: {replicas: 4, template: {spec: $POD}}}}}
  templates: [spec.pytorchReplicaSpecs.Worker.template]
  createOnly:
  - {metadata: {ownerReferences: [{apiVersion: workload.codeflare.dev/v1beta2, kind: AppWrapper, $OWNER}]}}
  edits:
  - {metadata: {annotations: {$STAMP: log/1/start}}, spec: {runPolicy: {suspend: false}}}
  - {metadata: {annotations: {$STAMP: log/2/stop}}, spec: {runPolicy: {suspend: true}}}
  - {spec: {pytorchReplicaSpecs: {Worker: {replicas: 3}}}}
  - {spec: {pytorchReplicaSpecs: {Worker: {template: {metadata: {annotations: {@podset-slice-required-topology: rack, @podset-slice-size: "2"}}}}}}}

- kind: Workload
  plural: workloads
  object: {spec: {podSets: [{name: main, count: 3}]}}
  edits:
  - {spec: {podSets: [{name: main, count: 4}]}}
  - {spec: {podSets: [{name: other, count: 1}]}}
  - {spec: {podSets: [{name: main, count: 1, template: {spec: {containers: [{name: a, resources: {requests: {pods: 1}}}]}}}]}}
  - {metadata: {annotations: {@elastic-job: "true"}}}
  - status:
      conditions: [&reserved {type: QuotaReserved, status: "True", reason: R, lastTransitionTime: "2030-01-01T00:00:00Z"}]
      admission: {clusterQueue: all, podSetAssignments: [{name: main, count: 3, resourceUsage: {cpu: 3}}]}
  - {status: {conditions: [*reserved]}}
  - {status: {conditions: [&finished {type: Finished, status: "True", reason: R, lastTransitionTime: "2030-01-01T00:00:00Z"}]}}
  - {status: {conditions: [*reserved, *finished]}}
  - {status: {conditions: [*reserved, *finished], admission: {clusterQueue: other}}}
  - {status: {admission: null}}
  - {status: {reclaimablePods: [{name: main, count: 2}]}}
  - {status: {reclaimablePods: [{name: main, count: 9}]}}
  - {status: {reclaimablePods: null, clusterName: east}}
  - {status: {nominatedClusterNames: [east]}}
  - {status: {admissionChecks: [{name: c, state: Ready, podSetUpdates: [{name: main}]}]}}
  - {status: {admissionChecks: [{name: c, state: Ready}]}}

- kind: ClusterQueue
  plural: clusterqueues
  object: {spec: {}}
  edits: &quota
  - {spec: {resourceGroups: [{coveredResources: [cpu], flavors: [{name: a, resources: [{name: cpu, nominalQuota: 1}]}]}]}}
  - {spec: {resourceGroups: [{coveredResources: [cpu], flavors: [{name: a, resources: [{name: cpu, nominalQuota: -1}]}]}]}}
  - {spec: {fairSharing: {weight: -1}}}

- kind: Cohort
  plural: cohorts
  object: {metadata: {}}
  edits: *quota

- kind: ResourceFlavor
  plural: resourceflavors
  object: {metadata: {}}
  edits:
  - {spec: {nodeLabels: {disk: fast}}}
  - {spec: {nodeLabels: {disk: not a value}}}
  - {spec: null}
