package framework

import (
	"slices"
	"strings"

	"github.com/docket-queue/docket/internal/api/config"
)

// completeKubeflow adds the roles that the description does not list. The Training
// Operator takes a role's key in any case, so their pods would run uncharged.
func completeKubeflow(r *reading) {
	listed := r.kind.description.PodSets
	roles := listed[0].At[:strings.LastIndex(string(listed[0].At), ".")]
	prefix := string(roles) + "."
	for _, at := range r.root.all(roles + ".*") {
		if at.present && !slices.ContainsFunc(listed, func(d config.PodSetDescription) bool { return string(d.At) == at.path }) {
			p := readPart(at, replicaSpec(strings.TrimPrefix(at.path, prefix)))
			p.nameAt = at
			r.parts = append(r.parts, p)
		}
	}
}
