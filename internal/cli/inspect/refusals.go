package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/podcause"
)

// refusals finds the latest refused creation of a job or of a descendant, such as a JobSet's Job or a
// Deployment's ReplicaSet. One from before the job was created is a namesake's. The result is a note, or "".
func (c *cluster) refusals(ctx context.Context, job query.Ref, created events.Time, found func(*corev1.Event)) (note string) {
	latest := map[types.UID]*corev1.Event{}
	err := c.eachWarning(ctx, "involvedObject.kind!=Pod,involvedObject.kind!=Workload", func(e *corev1.Event) {
		known, seen := latest[e.InvolvedObject.UID], podcause.LastSeen(e)
		if podcause.IsRefusal(e) && seen >= created && (known == nil || seen > podcause.LastSeen(known)) {
			latest[e.InvolvedObject.UID] = e.DeepCopy() // and not its page
		}
	})
	if err != nil {
		note = c.unread("Events", err)
	}
	object := objectOf(job)
	isJob := func(ref metav1.OwnerReference) bool { return refOf(ref, job.Namespace) == object }
	// Operators name children after their parents, so those are tried first.
	unlike := func(e *corev1.Event) int {
		if strings.HasPrefix(e.InvolvedObject.Name, object.Name) {
			return 0
		}
		return 1
	}
	for _, e := range slices.SortedFunc(maps.Values(latest), func(a, b *corev1.Event) int {
		return cmp.Or(unlike(a)-unlike(b), cmp.Compare(podcause.LastSeen(b), podcause.LastSeen(a)), cmp.Compare(a.Name, b.Name))
	}) {
		about := e.InvolvedObject
		if object != job && about.Name != object.Name && about.Name != job.Name { // another replica's
			continue
		}
		ref := metav1.OwnerReference{APIVersion: about.APIVersion, Kind: about.Kind, Name: about.Name, UID: about.UID}
		chain, err := c.chain(ctx, &ref, isJob)
		last := chain[len(chain)-1]
		if isJob(last) {
			found(e)
			return ""
		}
		if err != nil && unlike(e) == 0 {
			note = cmp.Or(note, c.unread(last.Kind+" objects", err))
		}
	}
	return note
}
