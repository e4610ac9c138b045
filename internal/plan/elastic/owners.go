package elastic

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
)

// A copy of a started template names the slice too. Its pods are not the job's, so they neither count
// against its quota nor get any. A pod that Docket has ungated counts whatever becomes of its owner.

// owners are the objects that make a job's pods. They are empty while no job is known.
type owners struct {
	uids []events.UID
	// submitter is the name of a RayJob's Job, which the log need not have.
	submitter string
}

func (u *Ungater) ownersOf(job events.UID) (found owners) {
	o := u.State.Objects[job]
	if o == nil {
		return found
	}
	found.uids = []events.UID{job}
	if o.Kind == jobs.RayJob {
		found.submitter = o.Name
	}
	for _, related := range u.Cache.Related(job) {
		if related.Kind == apiwrite.KindChildCluster {
			found.uids = append(found.uids, related.UID())
		}
	}
	slices.Sort(found.uids)
	return found
}

// followOwners has a chain's pods read again if its job has other owners than before.
func (u *Ungater) followOwners(c *chain) {
	now := u.ownersOf(c.job)
	if slices.Equal(now.uids, c.owners.uids) {
		return
	}
	c.owners = now
	for p := range c.pods {
		u.changedPods = append(u.changedPods, p.Ref())
	}
}

// isCopy reports whether a pod is surely not its chain's job's.
func (p *pod) isCopy() bool {
	if p.chain.owners.uids == nil || p.ungatedByDocket() {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(p.object())
	if owner == nil {
		return true
	}
	submits := owner.Kind == "Job" && owner.Name == p.chain.owners.submitter
	return !submits && !slices.Contains(p.chain.owners.uids, events.UID(owner.UID))
}
