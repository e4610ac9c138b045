// Package manifests turns users' manifests into the facts that ingest would
// have logged, had they been applied to a cluster with its queues first.
//
// It has no rules of its own. Each object passes through the CRD's schema, the
// conversion, the webhooks' rules and observe, as it would there. What a cluster
// has added to an object is taken off first, so that it arrives as new.
package manifests

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/observe"
)

// Set is what some files hold.
type Set struct {
	// Config is nil unless a Configuration is among the files.
	Config *events.Config
	// Objects are in the order of the files. A UID is made from the kind, the
	// namespace and the name, and Created is zero. Jobs are suspended, and
	// AdmissionChecks are active. NodeLoads come last, from the bound pods that are not queued.
	Objects []*events.Object
	// Notes say what was left out and why, and which fields are not honoured.
	Notes []string
	// Problems are those of the Notes that the files' author would want to mend.
	Problems []Problem

	places   map[events.UID]place
	defaults *events.Config
}

// ConfigOrDefault returns Config or else Kueue's defaults, with the kinds of
// job that the files hold.
func (s *Set) ConfigOrDefault() *events.Config {
	if c := cmp.Or(s.Config, s.defaults); c != nil {
		return c
	}
	return observe.Config(config.Default(""))
}

// Read reads files. The path "-" is stdin, and a directory gives its *.yaml,
// *.yml and *.json. Objects that name no namespace get this one, or "default".
// An error has a line for each mistake. It and the Notes are fit for a terminal.
func Read(paths []string, stdin io.Reader, namespace string) (*Set, error) {
	namespace = cmp.Or(namespace, metav1.NamespaceDefault)
	if faults := validation.IsDNS1123Label(namespace); len(faults) > 0 {
		return nil, fmt.Errorf("no namespace can be named %.80q: %s", namespace, strings.Join(faults, "; "))
	}
	r := &report{}
	in := &input{report: r, stdin: stdin}
	for _, path := range paths {
		in.path(path)
	}
	if in.overflowed {
		return nil, r.err()
	}
	settings, given := configuration(in.documents, r)
	if settings == nil {
		return nil, r.err()
	}
	c := newCluster(settings, &in.budget, r)
	for _, doc := range in.documents {
		c.receive(doc, namespace)
	}
	set := &Set{Objects: c.admit(), places: c.places, defaults: c.config}
	if given {
		set.Config = c.config
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	set.Notes, set.Problems = r.notes(), r.problems()
	return set, nil
}
