{{- define "docket.rules.ingest" -}}
{{- $kinds := include "docket.kinds" . | fromYaml }}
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
{{- range $kinds.watched }}
- {apiGroups: [{{ quote .group }}], resources: [{{ quote .resource }}], verbs: [list, watch]}
{{- range $group, $resources := .reads }}
- {apiGroups: [{{ quote $group }}], resources: {{ toJson $resources }}, verbs: [list, watch]}
{{- end }}
{{- end }}
{{- if (include "docket.settings" . | fromYaml).topology }}
# Watched only while a ResourceFlavor names a Topology.
- {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
{{- end }}
{{- if (include "docket.settings" . | fromYaml).devices }}
# To charge claimed devices.
- {apiGroups: [resource.k8s.io], resources: [deviceclasses, resourceclaims, resourceclaimtemplates, resourceslices], verbs: [list, watch]}
{{- end }}
# To tell a job whose pods have finished containers from one that is not ready, and to find pods that no status shows.
- {apiGroups: [""], resources: [pods], verbs: [list]}
{{- if include "docket.observes" . }}
{{- if not (include "docket.configuration" .) }}
# To read Kueue's own Configuration.
- {apiGroups: [apps], resources: [deployments], verbs: [list]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [{{ .Values.managerConfig.kueueConfigMap | default "kueue-manager-config" | quote }}], verbs: [get]}
{{- end }}
{{- else }}
{{ include "docket.rules.webhooks" . }}
{{- end }}
{{- end }}

{{- define "docket.rules.webhooks" -}}
{{- $kinds := include "docket.kinds" . | fromYaml }}
# The webhooks look for a queued owner, also through kinds that are not queued.
{{- range $kinds.owners }}
- {apiGroups: [{{ quote .group }}], resources: [{{ quote .resource }}], verbs: [get]}
{{- end }}
# Only as dry runs, which show that the webhooks are called.
- {apiGroups: [kueue.x-k8s.io], resources: [clusterqueues, resourceflavors], verbs: [create]}
# What it installs. RBAC cannot tie "create" to a name.
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [create, list, watch]}
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, update]
  resourceNames: {{- include "docket.crdNames" . | trim | nindent 2 }}
  - queuepolicies.docket-queue.github.io
  - reservations.docket-queue.github.io
- {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations], verbs: [create]}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [docket-mutating, docket-validating]
  verbs: [get, list, watch, update]
{{ include "docket.rules.removeAPIServices" . }}
{{- if .Values.apiServices }}
- {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [create]}
- {apiGroups: [apiregistration.k8s.io], resources: [apiservices], resourceNames: {{ include "docket.apiServiceNames" . }}, verbs: [list, watch, update]}
{{- end }}
{{ include "docket.rules.lease" . }}
{{- end }}

{{- define "docket.rules.scheduler" -}}
# It decides from the log alone.
{{- end }}

{{- define "docket.rules.actuator" -}}
{{- $kinds := include "docket.kinds" . | fromYaml }}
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
{{- if (include "docket.settings" . | fromYaml).topology }}
# It fails the placed pods whose node is lost.
- {apiGroups: [""], resources: [pods/status], verbs: [patch]}
{{- end }}
{{- if (include "docket.settings" . | fromYaml).elastic }}
# It deletes an elastic job's pods that a preemptor takes, that were ungated by hand and have no quota, or that were orphaned behind the gate.
- {apiGroups: [""], resources: [pods], verbs: [delete]}
{{- end }}
{{- if (include "docket.settings" . | fromYaml).failureRecovery }}
# It forces out the pods that are stuck on unreachable nodes.
- {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [pods], verbs: [get, list, watch, delete]}
- {apiGroups: [""], resources: [pods/status], verbs: [patch]}
{{- end }}
# Some clusters ask for "finalizers" of whoever makes an object an owner.
- {apiGroups: [kueue.x-k8s.io], resources: [workloads/finalizers], verbs: [update]}
- {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests/finalizers], verbs: [update]}
{{- range $kinds.watched }}
- {apiGroups: [{{ quote .group }}], resources: [{{ quote .resource }}], verbs: [get, list, watch{{ if not .serving }}, patch, delete{{ end }}]}
- {apiGroups: [{{ quote .group }}], resources: ["{{ .resource }}/status"], verbs: [patch]}
- {apiGroups: [{{ quote .group }}], resources: ["{{ .resource }}/finalizers"], verbs: [update]}
{{- range $group, $resources := .reads }}
- {apiGroups: [{{ quote $group }}], resources: {{ toJson $resources }}, verbs: [list, watch]}
{{- end }}
{{- range $group, $resources := .gates }}
- {apiGroups: [{{ quote $group }}], resources: {{ toJson $resources }}, verbs: [get, patch]}
{{- end }}
{{- end }}
{{ include "docket.rules.lease" . }}
{{- end }}

{{- define "docket.apiServiceNames" -}}
[v1.query.docket-queue.github.io, v1beta2.visibility.kueue.x-k8s.io, v1beta1.visibility.kueue.x-k8s.io]
{{- end }}

{{- define "docket.rules.removeAPIServices" -}}
- {apiGroups: [apiregistration.k8s.io], resources: [apiservices], resourceNames: {{ include "docket.apiServiceNames" . }}, verbs: [get, delete]}
{{- end }}

{{- define "docket.rules.lease" -}}
# Whether Kueue or another Docket runs.
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [docket, {{ (include "docket.settings" . | fromYaml).lease | quote }}], verbs: [get]}
{{- end }}

{{/* A binding's body. Takes (list $ KIND ROLE ACCOUNT...), the last two without the release's prefix. */}}
{{- define "docket.binding" -}}
{{- $root := first . }}
{{- $name := include "docket.name" $root -}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ index . 1 }}, name: {{ $name }}-{{ index . 2 }}}
subjects:
{{- range slice . 3 }}
- {kind: ServiceAccount, namespace: {{ quote $root.Release.Namespace }}, name: {{ $name }}-{{ . }}}
{{- end }}
{{- end }}
