# Generated from internal/api by `go generate ./...`. DO NOT EDIT.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: multikueueconfigs.kueue.x-k8s.io
spec:
  group: kueue.x-k8s.io
  names:
    kind: MultiKueueConfig
    listKind: MultiKueueConfigList
    plural: multikueueconfigs
    shortNames:
    - mkconf
    singular: multikueueconfig
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: MultiKueueConfig configures an admission check that sends Workloads
          to worker clusters.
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
            description: MultiKueueConfigSpec lists the worker clusters.
            properties:
              clusters:
                description: Clusters names the MultiKueueClusters.
                items:
                  type: string
                maxItems: 20
                minItems: 1
                type: array
                x-kubernetes-list-type: set
            required:
            - clusters
            type: object
        type: object
    served: true
    storage: false
  - name: v1beta2
    schema:
      openAPIV3Schema:
        description: MultiKueueConfig configures an admission check that sends Workloads
          to worker clusters.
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
            description: MultiKueueConfigSpec lists the worker clusters.
            properties:
              clusters:
                description: Clusters names the MultiKueueClusters, in order of preference.
                items:
                  maxLength: 256
                  type: string
                maxItems: 20
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: must not name a cluster twice
                  rule: self.all(a, self.exists_one(b, a == b))
              quotaManagement:
                description: QuotaManagement says whether the manager's quota follows
                  the workers'. Absent means Manual.
                enum:
                - Manual
                - Automated
                type: string
            required:
            - clusters
            type: object
        type: object
    served: true
    storage: true
