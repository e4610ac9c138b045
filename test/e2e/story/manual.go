package story

import (
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// Listing is ListingOf docs/guides/multikueue.md.
func (s *Story) Listing(name string) string {
	s.Helper()
	return s.ListingOf("docs/guides/multikueue.md", name)
}

// ListingOf returns the YAML block of a page of the manual whose first line is "# name".
func (s *Story) ListingOf(page, name string) string {
	s.Helper()
	text, err := os.ReadFile(filepath.Join(root, page))
	s.Must(err)
	_, rest, found := strings.Cut(string(text), "```yaml\n# "+name+"\n")
	s.Must(Want(found, "%s has no listing %s", page, name))
	listing, _, _ := strings.Cut(rest, "```")
	return listing
}

// In returns the story as seen from another namespace, which a manifest has
// created. That namespace too is checked and emptied at the end.
func (s *Story) In(namespace string) *Story {
	other := *s
	other.Namespace = namespace
	s.Cleanup(func() {
		if !s.Failed() {
			other.CheckInvariants()
			other.sweep()
		}
	})
	return &other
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
