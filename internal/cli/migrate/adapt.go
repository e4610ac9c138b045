package migrate

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// adapt returns a Configuration for a Docket in a namespace, beside the Kueue of a record.
func adapt(text []byte, namespace string, theirs *record) ([]byte, error) {
	var fields map[string]any
	source := cmp.Or(string(text), "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration}")
	if err := yaml.Unmarshal([]byte(source), &fields); err != nil {
		return nil, err
	}
	fields["namespace"] = namespace
	election, _ := fields["leaderElection"].(map[string]any)
	if election == nil {
		election = map[string]any{}
	}
	election["resourceNamespace"], election["resourceName"] = theirs.Lease.Namespace, theirs.Lease.Name
	fields["leaderElection"] = election
	// Kueue needs its Service and Secret on the way back.
	unstructured.RemoveNestedField(fields, "internalCertManagement", "webhookServiceName")
	unstructured.RemoveNestedField(fields, "internalCertManagement", "webhookSecretName")
	// The default leaves out the manager's own namespace, and Kueue's pods must not come to be queued.
	if fields["managedJobsNamespaceSelector"] == nil && namespace != theirs.Deployment.Namespace {
		fields["managedJobsNamespaceSelector"] = metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{
			Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn,
			Values: []string{metav1.NamespaceSystem, theirs.Deployment.Namespace, namespace},
		}}}
	}
	return yaml.Marshal(fields)
}
