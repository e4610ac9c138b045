# Generated from internal/api by `go generate ./...`. DO NOT EDIT.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: provisioningrequestconfigs.kueue.x-k8s.io
spec:
  group: kueue.x-k8s.io
  names:
    kind: ProvisioningRequestConfig
    listKind: ProvisioningRequestConfigList
    plural: provisioningrequestconfigs
    shortNames:
    - prc
    singular: provisioningrequestconfig
  scope: Cluster
  versions:
  - deprecated: true
    deprecationWarning: kueue.x-k8s.io/v1beta1 ProvisioningRequestConfig is deprecated;
      use kueue.x-k8s.io/v1beta2
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: ProvisioningRequestConfig configures an admission check that
          asks the cluster autoscaler for nodes.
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
            description: ProvisioningRequestConfigSpec shapes the ProvisioningRequests
              of a check.
            properties:
              managedResources:
                description: ManagedResources limits requests to the pod sets that
                  use one of these. Empty means all.
                items:
                  description: ResourceName is the name identifying various resources
                    in a ResourceList.
                  type: string
                maxItems: 100
                type: array
                x-kubernetes-list-type: set
              parameters:
                additionalProperties:
                  description: ParameterValue is the value of a provisioning parameter.
                  maxLength: 255
                  type: string
                description: Parameters are passed to the provisioning class.
                maxProperties: 100
                type: object
              podSetMergePolicy:
                description: PodSetMergePolicy says which pod sets are requested as
                  one. Absent merges none.
                enum:
                - IdenticalPodTemplates
                - IdenticalWorkloadSchedulingRequirements
                type: string
              podSetUpdates:
                description: PodSetUpdates steer the pods to the provided nodes.
                properties:
                  nodeSelector:
                    description: NodeSelector entries to add.
                    items:
                      description: ProvisioningNodeSelector is a node selector entry
                        whose value the autoscaler supplies.
                      properties:
                        key:
                          description: Key of the node label.
                          maxLength: 317
                          minLength: 1
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                          type: string
                        valueFromProvisioningClassDetail:
                          description: ValueFromProvisioningClassDetail names the
                            detail in the request's status that holds the value.
                          maxLength: 32768
                          minLength: 1
                          type: string
                      required:
                      - key
                      - valueFromProvisioningClassDetail
                      type: object
                    maxItems: 8
                    type: array
                type: object
              provisioningClassName:
                description: ProvisioningClassName selects the autoscaler's way of
                  providing nodes.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              retryStrategy:
                default: {}
                description: RetryStrategy says how often and how soon a failed request
                  is repeated.
                properties:
                  backoffBaseSeconds:
                    default: 60
                    description: BackoffBaseSeconds is the first wait. Each later
                      one is twice as long.
                    format: int32
                    type: integer
                  backoffLimitCount:
                    default: 3
                    description: BackoffLimitCount is the number of retries before
                      the Workload is deactivated.
                    format: int32
                    type: integer
                  backoffMaxSeconds:
                    default: 1800
                    description: BackoffMaxSeconds is the longest wait.
                    format: int32
                    type: integer
                type: object
            required:
            - provisioningClassName
            type: object
        type: object
    served: true
    storage: false
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: ProvisioningRequestConfig configures an admission check that
          asks the cluster autoscaler for nodes.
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
            description: ProvisioningRequestConfigSpec shapes the ProvisioningRequests
              of a check.
            properties:
              managedResources:
                description: ManagedResources limits requests to the pod sets that
                  use one of these. Empty means all.
                items:
                  description: ResourceName is the name identifying various resources
                    in a ResourceList.
                  type: string
                maxItems: 100
                type: array
                x-kubernetes-list-type: set
              parameters:
                additionalProperties:
                  description: ParameterValue is the value of a provisioning parameter.
                  maxLength: 255
                  type: string
                description: Parameters are passed to the provisioning class.
                maxProperties: 100
                type: object
              podSetMergePolicy:
                description: PodSetMergePolicy says which pod sets are requested as
                  one. Absent merges none.
                enum:
                - IdenticalPodTemplates
                - IdenticalWorkloadSchedulingRequirements
                type: string
              podSetUpdates:
                description: PodSetUpdates steer the pods to the provided nodes.
                properties:
                  nodeSelector:
                    description: NodeSelector entries to add.
                    items:
                      description: ProvisioningNodeSelector is a node selector entry
                        whose value the autoscaler supplies.
                      properties:
                        key:
                          description: Key of the node label.
                          maxLength: 317
                          minLength: 1
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                          type: string
                        valueFromProvisioningClassDetail:
                          description: ValueFromProvisioningClassDetail names the
                            detail in the request's status that holds the value.
                          maxLength: 32768
                          minLength: 1
                          type: string
                      required:
                      - key
                      - valueFromProvisioningClassDetail
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-map-keys:
                    - key
                    x-kubernetes-list-type: map
                type: object
              provisioningClassName:
                description: ProvisioningClassName selects the autoscaler's way of
                  providing nodes.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              retryStrategy:
                default: {}
                description: RetryStrategy says how often and how soon a failed request
                  is repeated.
                properties:
                  backoffBaseSeconds:
                    default: 60
                    description: BackoffBaseSeconds is the first wait. Each later
                      one is twice as long.
                    format: int32
                    type: integer
                  backoffLimitCount:
                    default: 3
                    description: BackoffLimitCount is the number of retries before
                      the Workload is deactivated.
                    format: int32
                    type: integer
                  backoffMaxSeconds:
                    default: 1800
                    description: BackoffMaxSeconds is the longest wait.
                    format: int32
                    type: integer
                type: object
            required:
            - provisioningClassName
            type: object
        type: object
    served: true
    storage: true
