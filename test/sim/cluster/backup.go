package cluster

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
)

// Backup is a copy of etcd.
type Backup struct {
	objects map[events.Kind][]Object
	applied map[types.UID][]string
}

// Backup copies what is stored.
func (s *Server) Backup() Backup {
	b := Backup{objects: map[events.Kind][]Object{}, applied: maps.Clone(s.applied)}
	for kind, objects := range s.objects {
		b.objects[kind] = slices.Clone(objects)
	}
	return b
}

// Restore goes back to a backup, and restarts the controllers. The revision is
// bumped, as Kubernetes advises. Every watch has to list again.
func (s *Server) Restore(b Backup) {
	s.objects, s.applied = b.objects, b.applied
	s.version++
	for _, kind := range slices.Sorted(maps.Keys(s.objects)) {
		for _, o := range s.objects[kind] {
			s.wakeControllers(Change{Kind: kind, New: o})
		}
	}
}
