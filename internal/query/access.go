package query

import "slices"

// Viewer says whose names the asker of a question may see: those of the namespaces in
// which the asker may list Workloads. The work of other namespaces appears as totals.
//
// The rule is applied in three steps:
//   - internal/ingest/gateway asks Kubernetes' RBAC, and makes the Viewer.
//   - An answer leaves out or sums up what the Viewer does not see.
//   - internal/explain (redact.go) keeps hidden names out of messages, conditions and Events.
type Viewer struct {
	All        bool     `json:"all,omitzero"`
	Namespaces []string `json:"namespaces,omitempty"` // sorted
}

// Everything is the Viewer of whoever has the log itself. A server ignores what
// its client claims.
var Everything = Viewer{All: true}

// Sees reports whether the viewer may see the names in a namespace.
func (v Viewer) Sees(namespace string) bool {
	_, found := slices.BinarySearch(v.Namespaces, namespace)
	return v.All || found
}

// MayAskAbout refuses a question about a namespace whose names are hidden.
// A question about all namespaces is answered, with totals for the hidden ones.
func (v Viewer) MayAskAbout(namespace string) error {
	if namespace == "" || v.Sees(namespace) {
		return nil
	}
	return Forbidden("you may not read Workloads in namespace %q; ask for that right, or choose another with -n", namespace)
}
