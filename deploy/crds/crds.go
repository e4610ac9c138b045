// Package crds embeds the CustomResourceDefinitions of the kueue.x-k8s.io API, and of Docket's own kinds.
//
// The YAML files are generated from the types in internal/api. They have no
// spec.conversion, since only an installer knows the webhook's address and
// certificate.
package crds

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

//go:generate go run ./gen ../..

//go:embed *.yaml
var files embed.FS

// All returns every CRD, ordered by name. The caller may change them.
func All() ([]*apiextensionsv1.CustomResourceDefinition, error) { return matching("*.yaml") }

// Shared is All without Docket's own kinds, which Kueue lacks.
func Shared() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	return matching("*.kueue.x-k8s.io.yaml")
}

// Names returns the names of all CRDs, in order.
func Names() []string { return namesMatching("*.yaml") }

func namesMatching(pattern string) []string {
	names, _ := fs.Glob(files, pattern) // it fails only for a malformed pattern
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".yaml")
	}
	return names
}

func matching(pattern string) (all []*apiextensionsv1.CustomResourceDefinition, _ error) {
	for _, name := range namesMatching(pattern) {
		crd, err := Named(name)
		if err != nil {
			return nil, err
		}
		all = append(all, crd)
	}
	return all, nil
}

// Named returns one CRD, such as cohorts.kueue.x-k8s.io.
func Named(name string) (crd *apiextensionsv1.CustomResourceDefinition, _ error) {
	data, err := files.ReadFile(name + ".yaml")
	if err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(data, &crd); err != nil {
		return nil, fmt.Errorf("embedded CRD %s is damaged; run go generate ./... and build again: %w", name, err)
	}
	return crd, nil
}
