package story

import (
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// Listing returns the YAML block of docs/multikueue.md whose first line is "# name".
func (s *Story) Listing(name string) string {
	s.Helper()
	page, err := os.ReadFile(filepath.Join(root, "docs", "multikueue.md"))
	s.Must(err)
	_, rest, found := strings.Cut(string(page), "```yaml\n# "+name+"\n")
	s.Must(Want(found, "docs/multikueue.md has no listing %s", name))
	listing, _, _ := strings.Cut(rest, "```")
	return listing
}

// Apply is kubectl apply --server-side, in the story's namespace. The objects are
// marked as the story's.
func (s *Story) Apply(manifests string) {
	s.Helper()
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		o := &unstructured.Unstructured{}
		s.Must(yaml.Unmarshal([]byte(document), o))
		namespaced, err := s.Client.IsObjectNamespaced(o)
		s.Must(err)
		if !namespaced {
			s.Must(unstructured.SetNestedField(o.Object, s.Namespace, "metadata", "labels", storyLabel))
		} else if o.GetNamespace() == "" {
			o.SetNamespace(s.Namespace)
		}
		s.Must(s.Client.Apply(s.Context(), client.ApplyConfigurationFromUnstructured(o), client.FieldOwner("kubectl")))
	}
}
