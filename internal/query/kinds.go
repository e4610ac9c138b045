package query

import (
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
)

var shortNames = map[string][]string{
	"workload": {"wl", "kwl", "kueueworkload", "kueueworkloads"}, "pod": {"po"}, "statefulset": {"sts"},
	"leaderworkerset": {"lws"}, "appwrapper": {"aw"}, "sparkapplication": {"sparkapp"},
}

// Means reports whether a kind as kubectl takes it, such as jobs or Job.batch,
// is one of the log's. An empty one is any.
func Means(written string, kind events.Kind) bool {
	if written == "" { // a listing asks this of every Workload, while it holds up the scheduler
		return true
	}
	name, group, _ := strings.Cut(strings.ToLower(written), ".")
	want, wantGroup, _ := strings.Cut(strings.ToLower(string(kind)), ".")
	if kind == events.KindWorkload {
		wantGroup = "kueue.x-k8s.io"
	}
	_, unversioned, _ := strings.Cut(group, ".")
	named := slices.Contains([]string{want, want + "s", want + "es", strings.TrimSuffix(want, "y") + "ies"}, name) ||
		slices.Contains(shortNames[want], name)
	return named && (strings.HasPrefix(wantGroup, group) || (wantGroup != "" && unversioned == wantGroup))
}

// String returns TYPE/NAME.
func (r Ref) String() string {
	kind, _, _ := strings.Cut(string(r.Kind), ".")
	return strings.ToLower(kind) + "/" + r.Name
}
