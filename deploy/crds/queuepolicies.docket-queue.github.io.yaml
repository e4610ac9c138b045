# Generated from internal/api by `go generate ./...`. DO NOT EDIT.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: queuepolicies.docket-queue.github.io
spec:
  group: docket-queue.github.io
  names:
    kind: QueuePolicy
    listKind: QueuePolicyList
    plural: queuepolicies
    shortNames:
    - qp
    singular: queuepolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Active')].status
      name: Active
      type: string
    - jsonPath: .status.clusterQueueCount
      name: Queues
      type: integer
    - jsonPath: .status.conditions[?(@.type=='Active')].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=='Active')].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          QueuePolicy says how ClusterQueues schedule in time. For each section, the nearest policy
          that has it applies: the queue's, then its cohort's, and so on upwards. Of two that are
          equally near, the older applies.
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
            description: QueuePolicySpec names queues, and has the sections that apply
              to them.
            properties:
              backfill:
                description: Backfill starts short jobs first, and books a start for
                  those that have waited long.
                properties:
                  bookAfter:
                    description: BookAfter is how long a job waits, at most, until
                      it goes ahead of later jobs and is booked a start.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a number with the unit s, m or h, such as 90s
                        or 1h30m; write two days as 48h
                      rule: self.matches('^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$')
                type: object
              budget:
                description: Budget limits the resource-hours that each queue uses
                  in a period.
                properties:
                  hours:
                    additionalProperties:
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      title: quantity
                      x-kubernetes-preserve-unknown-fields: true
                    description: Hours has the budget of each resource, over all flavors.
                      It may be a fraction, such as 500m.
                    maxProperties: 16
                    minProperties: 1
                    type: object
                  period:
                    description: Period is a day, week or month of the calendar. A
                      week begins on Monday.
                    enum:
                    - Day
                    - Week
                    - Month
                    type: string
                  timeZone:
                    description: TimeZone, such as Europe/Berlin, says when a period
                      begins. The default is UTC.
                    maxLength: 64
                    type: string
                  whenSpent:
                    description: |-
                      WhenSpent says what new work does once a budget is spent. With Hold, the default, it waits.
                      With Scavenge it runs only on what no other queue wants, and is anyone's first victim.
                    enum:
                    - Hold
                    - Scavenge
                    type: string
                required:
                - hours
                - period
                type: object
              clusterQueues:
                description: ClusterQueues are queues that the policy applies to.
                items:
                  description: Name is the name of a ClusterQueue, cohort or ResourceFlavor.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              cohorts:
                description: Cohorts are cohorts that the policy applies to, with
                  every queue beneath them.
                items:
                  description: Name is the name of a ClusterQueue, cohort or ResourceFlavor.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              perUser:
                description: PerUser limits what one user holds, and has waiting,
                  in each queue.
                properties:
                  resources:
                    additionalProperties:
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      title: quantity
                      x-kubernetes-preserve-unknown-fields: true
                    description: Resources caps what one user holds in each queue,
                      over all flavors. A job over the cap waits, and blocks nobody.
                    maxProperties: 64
                    type: object
                  waiting:
                    description: Waiting is how many jobs one user may have waiting
                      in each queue. Further ones are refused.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              preemption:
                description: Preemption protects running jobs.
                properties:
                  minRunTime:
                    description: MinRunTime is how long a job is admitted before it
                      can be a victim.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a number with the unit s, m or h, such as 90s
                        or 1h30m; write two days as 48h
                      rule: self.matches('^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$')
                  notice:
                    description: Notice is how long before its stop a victim is told.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a number with the unit s, m or h, such as 90s
                        or 1h30m; write two days as 48h
                      rule: self.matches('^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$')
                type: object
              runTime:
                description: RunTime gives jobs a default and a maximum time limit.
                properties:
                  default:
                    description: Default is the time limit of a job that declares
                      none. Absent, it is max. Serving kinds get none.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be at least 1s; leave it out for no default
                      rule: '!self.matches(''^0+[smh]$'')'
                    - message: must be a number with the unit s, m or h, such as 90s
                        or 1h30m; write two days as 48h
                      rule: self.matches('^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$')
                  max:
                    description: Max is the longest limit that a job may declare.
                      A job that declares more waits.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be at least 1s; leave it out for no maximum
                      rule: '!self.matches(''^0+[smh]$'')'
                    - message: must be a number with the unit s, m or h, such as 90s
                        or 1h30m; write two days as 48h
                      rule: self.matches('^([0-9]{1,9}([.][0-9]+)?(ms|s|m|h))+$')
                type: object
                x-kubernetes-validations:
                - message: default must not be above max
                  rule: '!has(self.default) || !has(self.max) || !self.default.matches(''[smh]$'')
                    || !self.max.matches(''[smh]$'') || duration(self.default) <=
                    duration(self.max)'
            type: object
          status:
            description: QueuePolicyStatus says where a policy is in force.
            properties:
              clusterQueueCount:
                description: ClusterQueueCount is the number of queues on which some
                  section is in force.
                format: int32
                type: integer
              clusterQueues:
                description: ClusterQueues has the first 1,000 of the queues that
                  the policy covers.
                items:
                  description: CoveredQueue is a ClusterQueue that a policy names,
                    or that is beneath a cohort which it names.
                  properties:
                    budget:
                      description: Budget has the hours that the queue has used and
                        has left, if it takes its budget from this policy.
                      properties:
                        countedUntil:
                          description: CountedUntil is the time of the figures. While
                            work runs, they are renewed every five minutes.
                          format: date-time
                          type: string
                        periodEnd:
                          description: PeriodEnd is when the next period begins.
                          format: date-time
                          type: string
                        periodStart:
                          description: PeriodStart is when the period began. The three
                            times are absent while nothing is used.
                          format: date-time
                          type: string
                        resources:
                          description: Resources has the figures of each resource.
                          items:
                            description: BudgetHours has resource-hours as decimal
                              quantities, such as 12.5, or 12.5Gi for memory.
                            properties:
                              left:
                                description: Left are those that remain of the budget.
                                type: string
                              name:
                                description: Name is the resource's.
                                type: string
                              spent:
                                description: Spent means that none remain.
                                type: boolean
                              used:
                                description: Used are the hours that the queue has
                                  used in the period.
                                type: string
                            required:
                            - left
                            - name
                            - used
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    name:
                      description: Name is the ClusterQueue's.
                      type: string
                    overruled:
                      description: Overruled are the sections that the queue takes
                        from a nearer or older policy.
                      items:
                        description: OverruledSection names the policy that a section
                          comes from instead.
                        properties:
                          by:
                            description: By is the name of the QueuePolicy that applies.
                            type: string
                          section:
                            description: Section is runTime, backfill, preemption,
                              perUser or budget.
                            type: string
                        required:
                        - by
                        - section
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    sections:
                      description: Sections are those of this policy that are in force
                        on the queue.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: Conditions has Active, which is true while some section
                  is in force on some queue.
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
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
