# Generated from internal/api by `go generate ./...`. DO NOT EDIT.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: localqueues.kueue.x-k8s.io
spec:
  group: kueue.x-k8s.io
  names:
    kind: LocalQueue
    listKind: LocalQueueList
    plural: localqueues
    shortNames:
    - queue
    - queues
    - lq
    singular: localqueue
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterQueue
      name: ClusterQueue
      type: string
    - jsonPath: .status.pendingWorkloads
      name: Pending Workloads
      type: integer
    - jsonPath: .status.admittedWorkloads
      name: Admitted Workloads
      type: integer
    deprecated: true
    deprecationWarning: kueue.x-k8s.io/v1beta1 LocalQueue is deprecated; use kueue.x-k8s.io/v1beta2
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: LocalQueue is where a namespace submits work to a ClusterQueue.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: LocalQueueSpec points a LocalQueue at its ClusterQueue.
            properties:
              clusterQueue:
                description: ClusterQueue names the queue whose quota is used. It
                  cannot change.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
                x-kubernetes-validations:
                - message: cannot change once set; create another LocalQueue
                  rule: self == oldSelf
              fairSharing:
                description: FairSharing sets the queue's share of its ClusterQueue
                  under admission fair sharing.
                properties:
                  weight:
                    anyOf:
                    - type: integer
                    - type: string
                    default: 1
                    description: 'Weight scales the share: twice the weight earns
                      twice as much. Zero comes last.'
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                type: object
              stopPolicy:
                default: None
                description: StopPolicy pauses the queue. Hold admits nothing new;
                  HoldAndDrain also evicts admitted work.
                enum:
                - None
                - Hold
                - HoldAndDrain
                type: string
            type: object
          status:
            description: LocalQueueStatus is a LocalQueue's health and usage.
            properties:
              admittedWorkloads:
                description: AdmittedWorkloads counts the unfinished Workloads that
                  are admitted.
                format: int32
                type: integer
              conditions:
                description: Conditions are the latest observations of the object.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              fairSharing:
                description: FairSharing is the queue's past usage, under admission
                  fair sharing.
                properties:
                  admissionFairSharingStatus:
                    description: AdmissionFairSharingStatus is the usage that orders
                      admissions.
                    properties:
                      consumedResources:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: ConsumedResources is past usage, with older samples
                          counting less.
                        type: object
                      lastUpdate:
                        description: LastUpdate is the time of the last sample.
                        format: date-time
                        type: string
                    required:
                    - consumedResources
                    - lastUpdate
                    type: object
                  weightedShare:
                    description: WeightedShare is the share in use, divided by the
                      weight.
                    format: int64
                    type: integer
                required:
                - weightedShare
                type: object
              flavorUsage:
                description: FlavorUsage is the quota held by admitted Workloads.
                  It is flavorsUsage in v1beta2.
                items:
                  description: LocalQueueFlavorUsage is a LocalQueue's use of one
                    flavor.
                  properties:
                    name:
                      description: Name of the ResourceFlavor.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    resources:
                      description: Resources is the use of each resource.
                      items:
                        description: LocalQueueResourceUsage is a LocalQueue's use
                          of one resource on one flavor.
                        properties:
                          name:
                            description: Name of the resource.
                            type: string
                          total:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Total is the amount in use.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                        required:
                        - name
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                  required:
                  - name
                  - resources
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              flavors:
                description: Flavors is accepted but not stored.
                items:
                  description: LocalQueueFlavorStatus describes a flavor that a LocalQueue
                    can use.
                  properties:
                    name:
                      description: Name of the ResourceFlavor.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    nodeLabels:
                      additionalProperties:
                        type: string
                      description: NodeLabels of the flavor.
                      maxProperties: 8
                      type: object
                      x-kubernetes-map-type: atomic
                    nodeTaints:
                      description: NodeTaints of the flavor.
                      items:
                        description: |-
                          The node this Taint is attached to has the "effect" on
                          any pod that does not tolerate the Taint.
                        properties:
                          effect:
                            description: |-
                              Required. The effect of the taint on pods
                              that do not tolerate the taint.
                              Valid effects are NoSchedule, PreferNoSchedule and NoExecute.
                            type: string
                          key:
                            description: Required. The taint key to be applied to
                              a node.
                            type: string
                          timeAdded:
                            description: TimeAdded represents the time at which the
                              taint was added.
                            format: date-time
                            type: string
                          value:
                            description: The taint value corresponding to the taint
                              key.
                            type: string
                        required:
                        - effect
                        - key
                        type: object
                      maxItems: 8
                      type: array
                      x-kubernetes-list-type: atomic
                    resources:
                      description: Resources that the flavor provides.
                      items:
                        description: ResourceName is the name identifying various
                          resources in a ResourceList.
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: set
                    topology:
                      description: Topology of the flavor.
                      properties:
                        levels:
                          description: Levels are its node label keys, widest first.
                          items:
                            type: string
                          maxItems: 16
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        name:
                          description: Name of the Topology.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - levels
                      - name
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              flavorsReservation:
                description: FlavorsReservation is the quota held by all Workloads
                  that have some.
                items:
                  description: LocalQueueFlavorUsage is a LocalQueue's use of one
                    flavor.
                  properties:
                    name:
                      description: Name of the ResourceFlavor.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    resources:
                      description: Resources is the use of each resource.
                      items:
                        description: LocalQueueResourceUsage is a LocalQueue's use
                          of one resource on one flavor.
                        properties:
                          name:
                            description: Name of the resource.
                            type: string
                          total:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Total is the amount in use.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                        required:
                        - name
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                  required:
                  - name
                  - resources
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              pendingWorkloads:
                description: PendingWorkloads counts the Workloads that wait for quota.
                format: int32
                type: integer
              reservingWorkloads:
                description: ReservingWorkloads counts the unfinished Workloads that
                  hold quota, admitted or not.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterQueue
      name: ClusterQueue
      type: string
    - jsonPath: .status.pendingWorkloads
      name: Pending Workloads
      type: integer
    - jsonPath: .status.admittedWorkloads
      name: Admitted Workloads
      type: integer
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: LocalQueue is where a namespace submits work to a ClusterQueue.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: LocalQueueSpec points a LocalQueue at its ClusterQueue.
            properties:
              clusterQueue:
                description: ClusterQueue names the queue whose quota is used. It
                  cannot change.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
                x-kubernetes-validations:
                - message: cannot change once set; create another LocalQueue
                  rule: self == oldSelf
              fairSharing:
                description: FairSharing sets the queue's share of its ClusterQueue
                  under admission fair sharing.
                properties:
                  weight:
                    anyOf:
                    - type: integer
                    - type: string
                    default: 1
                    description: 'Weight scales the share: twice the weight earns
                      twice as much. Zero comes last.'
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                type: object
              stopPolicy:
                default: None
                description: StopPolicy pauses the queue. Hold admits nothing new;
                  HoldAndDrain also evicts admitted work.
                enum:
                - None
                - Hold
                - HoldAndDrain
                type: string
            type: object
          status:
            description: LocalQueueStatus is a LocalQueue's health and usage.
            properties:
              admittedWorkloads:
                description: AdmittedWorkloads counts the unfinished Workloads that
                  are admitted.
                format: int32
                type: integer
              conditions:
                description: Conditions are the latest observations of the object.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              fairSharing:
                description: FairSharing is the queue's past usage, under admission
                  fair sharing.
                properties:
                  admissionFairSharingStatus:
                    description: AdmissionFairSharingStatus is the usage that orders
                      admissions.
                    properties:
                      consumedResources:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: ConsumedResources is past usage, with older samples
                          counting less.
                        type: object
                      lastUpdate:
                        description: LastUpdate is the time of the last sample.
                        format: date-time
                        type: string
                    required:
                    - consumedResources
                    - lastUpdate
                    type: object
                  weightedShare:
                    description: WeightedShare is the share in use, divided by the
                      weight.
                    format: int64
                    type: integer
                required:
                - weightedShare
                type: object
              flavorsReservation:
                description: FlavorsReservation is the quota held by all Workloads
                  that have some.
                items:
                  description: LocalQueueFlavorUsage is a LocalQueue's use of one
                    flavor.
                  properties:
                    name:
                      description: Name of the ResourceFlavor.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    resources:
                      description: Resources is the use of each resource.
                      items:
                        description: LocalQueueResourceUsage is a LocalQueue's use
                          of one resource on one flavor.
                        properties:
                          name:
                            description: Name of the resource.
                            type: string
                          total:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Total is the amount in use.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                        required:
                        - name
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                  required:
                  - name
                  - resources
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              flavorsUsage:
                description: FlavorsUsage is the quota held by admitted Workloads.
                items:
                  description: LocalQueueFlavorUsage is a LocalQueue's use of one
                    flavor.
                  properties:
                    name:
                      description: Name of the ResourceFlavor.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    resources:
                      description: Resources is the use of each resource.
                      items:
                        description: LocalQueueResourceUsage is a LocalQueue's use
                          of one resource on one flavor.
                        properties:
                          name:
                            description: Name of the resource.
                            type: string
                          total:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Total is the amount in use.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                        required:
                        - name
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                  required:
                  - name
                  - resources
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              pendingWorkloads:
                description: PendingWorkloads counts the Workloads that wait for quota.
                format: int32
                type: integer
              reservingWorkloads:
                description: ReservingWorkloads counts the unfinished Workloads that
                  hold quota, admitted or not.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
