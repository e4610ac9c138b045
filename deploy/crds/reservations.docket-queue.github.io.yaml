# Generated from internal/api by `go generate ./...`. DO NOT EDIT.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: reservations.docket-queue.github.io
spec:
  group: docket-queue.github.io
  names:
    kind: Reservation
    listKind: ReservationList
    plural: reservations
    shortNames:
    - resv
    singular: reservation
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterQueue
      name: ClusterQueue
      type: string
    - jsonPath: .spec.cohort
      name: Cohort
      type: string
    - jsonPath: .spec.flavor
      name: Flavor
      type: string
    - jsonPath: .spec.start
      name: Start
      type: string
    - jsonPath: .spec.end
      name: End
      type: string
    - jsonPath: .status.conditions[?(@.type=='Active')].status
      name: Active
      type: string
    - jsonPath: .status.conditions[?(@.type=='Active')].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=='Active')].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Reservation keeps some of a cohort's quota for one ClusterQueue,
          or empty, for a time.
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
            description: ReservationSpec says what is kept, for whom and when.
            properties:
              clusterQueue:
                description: ClusterQueue is the queue that gets the quota, whatever
                  its nominal quota and borrowing limit.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              cohort:
                description: Cohort, in place of clusterQueue, is a cohort in which
                  the quota is kept empty, as for maintenance.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              end:
                description: End is when it ends.
                format: date-time
                type: string
              flavor:
                description: Flavor is the ResourceFlavor whose quota is kept.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              preempt:
                description: Preempt stops, at the start, the work that is in the
                  way and began before the Reservation was made.
                type: boolean
              resources:
                additionalProperties:
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  title: quantity
                  x-kubernetes-preserve-unknown-fields: true
                description: Resources says how much is kept. It adds no capacity.
                maxProperties: 64
                minProperties: 1
                type: object
              start:
                description: Start is when it begins, such as 2027-03-02T08:00:00Z.
                format: date-time
                type: string
            required:
            - end
            - flavor
            - resources
            - start
            type: object
            x-kubernetes-validations:
            - message: name either a clusterQueue or a cohort, not both
              rule: '!has(self.clusterQueue) || !has(self.cohort)'
            - message: end must be after start
              rule: self.end > self.start
          status:
            description: ReservationStatus says whether a Reservation is in force.
            properties:
              conditions:
                description: Conditions has Active, which is true while the Reservation
                  is in force, also before its start.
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
              phase:
                description: Phase says whether its time has come or passed.
                type: string
              shortfall:
                additionalProperties:
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  title: quantity
                  x-kubernetes-preserve-unknown-fields: true
                description: Shortfall is how much of the quota other work holds into
                  the Reservation's time.
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
