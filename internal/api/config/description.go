package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/docket-queue/docket/internal/api"
)

// MaxPodSets is the most that a Workload can hold.
const MaxPodSets = 18

// KindDescription says where the objects of a job kind keep what Docket reads
// and writes. The log holds it as JSON, so its fields' names must not change.
type KindDescription struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Plural     string `json:"plural"`
	// Suspend is a boolean that is true while no pods may run.
	Suspend Path                `json:"suspend"`
	PodSets []PodSetDescription `json:"podSets"`
	// PriorityClass names a PriorityClass that outranks the templates'.
	PriorityClass Path `json:"priorityClass,omitempty"`
	// ManagedBy names the controller that is to run an object. With it, the kind
	// can be dispatched. Operator is the value that means the same as none.
	ManagedBy Path   `json:"managedBy,omitempty"`
	Operator  string `json:"operator,omitempty"`

	// Each of these holds if it has tests and all of them pass. Without tests
	// for Ready, an object is ready unless it is suspended.
	Active    []Test `json:"active,omitempty"`
	Ready     []Test `json:"ready,omitempty"`
	Succeeded []Test `json:"succeeded,omitempty"`
	Failed    []Test `json:"failed,omitempty"`
	// Message explains the outcome, unless a tested condition does.
	Message Path `json:"message,omitempty"`
}

// PodSetDescription yields a pod set for each object that At leads to. Its
// other paths begin there.
type PodSetDescription struct {
	At Path `json:"at,omitempty"`
	// Optional means that there is no pod set if At leads nowhere.
	Optional bool   `json:"optional,omitempty"`
	Name     string `json:"name,omitempty"`
	NameFrom Path   `json:"nameFrom,omitempty"`
	Template Path   `json:"template"`

	// The count is Replicas × PodsPerReplica, each 1 if absent. The second is
	// first cut to MaxPodsPerReplica, then raised to MinPodsPerReplica.
	Replicas          Path  `json:"replicas,omitempty"`
	PodsPerReplica    Path  `json:"podsPerReplica,omitempty"`
	MaxPodsPerReplica Path  `json:"maxPodsPerReplica,omitempty"`
	MinPodsPerReplica int32 `json:"minPodsPerReplica,omitempty"`

	// PodIndexLabel is the pod label that numbers the pods from 0, for placement by
	// topology. With ReplicaIndexLabel, which numbers the replicas, it does so within each.
	PodIndexLabel     string `json:"podIndexLabel,omitempty"`
	ReplicaIndexLabel string `json:"replicaIndexLabel,omitempty"`
}

// Test asks one thing of an object.
type Test struct {
	// Condition passes if status.conditions has this type as true.
	Condition string `json:"condition,omitempty"`
	// Field passes if a value there is one of In or, without In, is anything but
	// zero, false or empty.
	Field Path     `json:"field,omitempty"`
	In    []string `json:"in,omitempty"`
	Not   bool     `json:"not,omitempty"`
}

// Path leads to a field, as in spec.groups[0].size. [*] stands for each item of
// a list, and * for each value of a map.
type Path string

var pathSyntax = regexp.MustCompile(`^[\w-]+(\[(\d{1,6}|\*)\]|\.([\w-]+|\*))*$`)

// Single reports whether the path is well formed and leads to one field.
func (p Path) Single() bool {
	return pathSyntax.MatchString(string(p)) && !strings.Contains(string(p), "*")
}

// GVK returns the described kind.
func (d *KindDescription) GVK() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(d.APIVersion, d.Kind)
}

// Framework returns the kind's name among the integrations.
func (d *KindDescription) Framework() string { return d.GVK().Group + "/" + strings.ToLower(d.Kind) }

func (d *KindDescription) validate(p *problems, path string) {
	d.validateNames(p, path)
	p.required(path+".suspend", string(d.Suspend))
	p.singlePath(path+".suspend", d.Suspend)
	p.writable(path+".suspend", d.Suspend)
	p.singlePath(path+".managedBy", d.ManagedBy)
	p.writable(path+".managedBy", d.ManagedBy)
	if d.ManagedBy != "" && d.ManagedBy == d.Suspend {
		p.add(path+".managedBy", "is the same field as suspend; write the path of the controller's name, such as spec.managedBy")
	}
	if d.Operator != "" && d.ManagedBy == "" {
		p.add(path+".operator", "needs managedBy, the path that holds this name")
	}
	p.singlePath(path+".priorityClass", d.PriorityClass)
	p.singlePath(path+".message", d.Message)
	if n := len(d.PodSets); n < 1 || n > MaxPodSets {
		p.add(path+".podSets", "has %d entries; list 1 to %d", n, MaxPodSets)
	}
	for i := range d.PodSets {
		d.PodSets[i].validate(p, path, fmt.Sprintf("%s.podSets[%d]", path, i))
	}
	p.tests(path+".active", d.Active)
	p.tests(path+".ready", d.Ready)
	p.tests(path+".succeeded", d.Succeeded)
	p.tests(path+".failed", d.Failed)
}

func (d *KindDescription) validateNames(p *problems, path string) {
	switch gvk := d.GVK(); {
	case !strings.Contains(gvk.Group, ".") || len(validation.IsDNS1123Subdomain(gvk.Group))+len(validation.IsDNS1035Label(gvk.Version)) > 0:
		p.add(path+".apiVersion", "found %q; write the group and version of a custom resource, such as example.com/v1", d.APIVersion)
	case len(validation.IsDNS1035Label(strings.ToLower(d.Kind))) > 0:
		p.add(path+".kind", "found %q; write the CRD's spec.names.kind, such as Simulation", d.Kind)
	case gvk.Group == api.Group:
		p.add(path+".apiVersion", "%s has no job kinds; describe a kind of another group", api.Group)
	case slices.Contains(frameworks, d.Framework()):
		p.add(path+".kind", "%s is built in; remove this entry, and list %s in integrations.frameworks", d.Kind, d.Framework())
	default:
		p.unique("customKinds", path+".kind", d.Framework())
		p.unique("plurals of "+gvk.Group, path+".plural", d.Plural)
	}
	if len(validation.IsDNS1035Label(d.Plural)) > 0 {
		p.add(path+".plural", "found %q; write the CRD's spec.names.plural, such as simulations", d.Plural)
	}
}

func (d *PodSetDescription) validate(p *problems, kind, path string) {
	if d.At != "" && (!pathSyntax.MatchString(string(d.At)) || strings.Contains(string(d.At), ".*")) {
		p.add(path+".at", "found %q; write a path such as spec.workers, or spec.groups[*] for each item of a list", d.At)
	}
	switch {
	case (d.Name == "") == (d.NameFrom == ""):
		p.add(path, "set exactly one of name and nameFrom")
	case d.Name != "" && strings.Contains(string(d.At), "*"):
		p.add(path+".name", "would be the same for each item; use nameFrom")
	case d.Name != "":
		p.name(path+".name", d.Name, validation.IsDNS1123Label)
		p.unique(kind, path+".name", d.Name)
	}
	if d.Optional && d.At == "" {
		p.add(path+".optional", "needs at, the path that may be absent")
	}
	p.required(path+".template", string(d.Template))
	p.singlePath(path+".template", d.Template)
	if d.At != "" {
		p.writable(path+".at", d.At)
	} else {
		p.writable(path+".template", d.Template)
	}
	if d.Template != "" { // a start would write both pod sets' additions to one template
		p.unique(kind+" templates", path+".template", strings.TrimPrefix(string(d.At+"."+d.Template), "."))
	}
	p.singlePath(path+".nameFrom", d.NameFrom)
	p.singlePath(path+".replicas", d.Replicas)
	p.singlePath(path+".podsPerReplica", d.PodsPerReplica)
	p.singlePath(path+".maxPodsPerReplica", d.MaxPodsPerReplica)
	notNegative(p, path+".minPodsPerReplica", d.MinPodsPerReplica)
	if d.PodIndexLabel != "" {
		p.name(path+".podIndexLabel", d.PodIndexLabel, validation.IsQualifiedName)
	}
	if d.ReplicaIndexLabel != "" {
		p.name(path+".replicaIndexLabel", d.ReplicaIndexLabel, validation.IsQualifiedName)
		p.required(path+".podIndexLabel", d.PodIndexLabel)
	}
}

func (p *problems) tests(list string, tests []Test) {
	for i, t := range tests {
		switch path := fmt.Sprintf("%s[%d]", list, i); {
		case (t.Condition == "") == (t.Field == ""):
			p.add(path, "set exactly one of condition and field")
		case t.Condition != "" && len(t.In) > 0:
			p.add(path+".in", "belongs to field; remove it")
		case t.Field != "" && !pathSyntax.MatchString(string(t.Field)):
			p.add(path+".field", "found %q; write a path such as status.phase, status.groups[*].active or status.roles.*.active", t.Field)
		}
	}
}

func (p *problems) singlePath(path string, value Path) {
	if value != "" && !value.Single() {
		p.add(path, "found %q; write the path of one field, such as spec.size or spec.groups[0].size", value)
	}
}

// writable keeps writes where the generation, which each patch tests, guards them.
func (p *problems) writable(path string, value Path) {
	if pathSyntax.MatchString(string(value)) && !strings.HasPrefix(string(value)+".", "spec.") {
		p.add(path, "found %q; Docket writes there, so it must begin with spec", value)
	}
}
