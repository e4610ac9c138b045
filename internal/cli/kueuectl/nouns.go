package kueuectl

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

// Noun is a kind of object that the commands name.
type Noun struct {
	Kind       string
	Namespaced bool

	version schema.GroupVersion
	short   []string
}

// The nouns.
var (
	ClusterQueue = &Noun{"ClusterQueue", false, v1beta2.GroupVersion, []string{"cq"}}
	LocalQueue   = &Noun{"LocalQueue", true, v1beta2.GroupVersion, []string{"lq"}}
	Flavor       = &Noun{"ResourceFlavor", false, v1beta2.GroupVersion, []string{"rf"}}
	Workload     = &Noun{"Workload", true, v1beta2.GroupVersion, []string{"kwl", "kueueworkload", "kueueworkloads"}}
	Pod          = &Noun{"Pod", true, corev1.SchemeGroupVersion, []string{"po"}}
	Namespace    = &Noun{"Namespace", false, corev1.SchemeGroupVersion, nil}
)

// Name is the noun as a subcommand.
func (n *Noun) Name() string { return strings.ToLower(n.Kind) }

// Aliases are its other spellings.
func (n *Noun) Aliases() []string { return append([]string{n.resource().Resource}, n.short...) }

// Is reports whether kubectl would take a word for the noun.
func (n *Noun) Is(word string) bool {
	word = strings.TrimSuffix(strings.ToLower(word), "."+n.version.Group)
	return word == n.Name() || slices.Contains(n.Aliases(), word)
}

func (n *Noun) resource() schema.GroupVersionResource { return n.version.WithResource(n.Name() + "s") }

func (n *Noun) qualified(name string) string {
	return qualified(n.version.WithKind(n.Kind).GroupKind(), name)
}

// qualified names an object as kubectl's -o name does.
func qualified(kind schema.GroupKind, name string) string {
	return clean(strings.ToLower(kind.String()) + "/" + name)
}
