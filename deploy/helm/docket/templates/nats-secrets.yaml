{{- $names := list }}
{{- $formers := list }}
{{- range include "docket.natsFills" . | fromYaml }}
{{- $names = append $names .name }}
{{- $formers = append $formers .former }}
---
# The first NATS pod fills it, and an upgrade leaves that alone.
apiVersion: v1
kind: Secret
metadata:
  namespace: {{ quote $.Release.Namespace }}
  name: {{ .name }}
  labels: {{- include "docket.labels" (list $ "nats") | nindent 4 }}
type: Opaque
{{- /*
The first release had the values in its manifest, so under their old name an upgrade would take them out. Helm
would also delete that Secret before a pod has copied it, unless it stays in the release. No other tool needs this.
*/}}
{{- $former := lookup "v1" "Secret" $.Release.Namespace .former }}
{{- if eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $former) $.Release.Name }}
---
apiVersion: v1
kind: Secret
metadata:
  namespace: {{ quote $.Release.Namespace }}
  name: {{ .former }}
  labels: {{- include "docket.labels" (list $ "nats") | nindent 4 }}
{{ pick $former "type" "data" | toYaml }}
{{- end }}
{{- end }}
{{- if $names }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "docket.meta" (list $ "nats") | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "docket.meta" (list $ "nats") | nindent 2 }}
rules:
- {apiGroups: [""], resources: [secrets], resourceNames: {{ toJson $names }}, verbs: [get, update]}
- {apiGroups: [""], resources: [secrets], resourceNames: {{ toJson $formers }}, verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "docket.meta" (list $ "nats") | nindent 2 }}
{{ include "docket.binding" (list $ "Role" "nats" "nats") }}
{{- end }}
