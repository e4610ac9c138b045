package webhook

import (
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func (c *cluster) bareWorkload(metadata string) (*object, error) {
	return c.create(`{kind: Workload, metadata: {namespace: default, %s},
		spec: {queueName: q, podSets: [{name: main, count: 1, template: {spec: {%s}}}]}}`, metadata, containers)
}

func (c *cluster) limits(t *testing.T) {
	var b backlog
	c.stop(t)
	c.limit = b.limit(5)
	c.start(t, true)
	must := c.must(t)
	full := func(_ *object, err error) {
		t.Helper()
		wantError(t, err, "waiting Workloads in this cluster is 7", "limit is 5", "--max-waiting")
		if !apierrors.IsTooManyRequests(err) {
			t.Errorf("got %v, want status 429", err)
		}
	}
	member := func(group string) (*object, error) {
		return c.pod("default", fmt.Sprintf(`%s, annotations: {@pod-group-name: %s, @pod-group-total-count: "3"}`, queued, group), "")
	}
	prebuilt := func(workload string) (*object, error) {
		return c.batchJob(`labels: {@queue-name: q, @prebuilt-workload-name: ` + workload + `}`)
	}

	job, ray := c.calls(t, 1)(c.batchJob(queued)), must(c.rayJob("default", queued))
	set, deployment := must(c.server("StatefulSet", "default", queued, "")), must(c.server("Deployment", "default", queued, ""))
	unqueued, booked := must(c.batchJob("")), must(c.bareWorkload("name: booked"))
	must(member("begun"))
	tenant := c.submitter(t, "tenant")
	must(prebuilt("promised"))
	b.waiting.Store(7)
	eventually(t, "a Job is refused", func() bool { _, err := c.batchJob(queued); return err != nil })

	full(c.batchJob(queued))
	full(c.batchJob(queued + `, ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: c, uid: u, controller: true}]`))
	full(c.rayJob("team", "")) // by the default queue
	full(c.pod("default", queued, ""))
	full(c.server("Deployment", "default", queued, ""))
	full(c.server("StatefulSet", "default", queued, ""))
	full(c.leaderWorkerSet(queued))
	full(c.bareWorkload("name: bare"))
	full(c.bareWorkload("generateName: bare-"))
	full(member("fresh"))
	full(member("fresh")) // a refusal begins no group
	full(prebuilt("missing"))

	// What is not queued.
	must(c.batchJob(""))
	must(c.pod("default", "", ""))
	must(c.server("Deployment", "default", "", ""))
	must(c.rayJob("kube-system", queued))
	// Parts of what was accepted.
	must(c.pod("default", queued+", "+ownedBy(job), ""))
	must(c.pod("default", queued+", "+ownedBy(unqueued), ""))
	must(c.pod("default", ownedBy(set)+`, annotations: {@pod-suspending-parent: statefulset}`, ""))
	const ofReplicaSet = `, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, uid: u, controller: true}]`
	must(c.pod("default", queued+ofReplicaSet+`, annotations: {@pod-suspending-parent: deployment}`, ""))
	must(c.ray("RayCluster", "default", queued+", "+ownedBy(ray), rayHead))
	must(c.bareWorkload("name: owned, " + ownedBy(job)))
	for _, name := range []string{"begun", "booked", "expected"} {
		must(member(name))
		must(prebuilt(name))
	}
	must(c.bareWorkload("name: promised"))
	must(c.bareWorkload("name: expected"))
	must(c.bareWorkload("name: copy, labels: {@multikueue-origin: manager}"))
	must(c.batchJob("labels: {@queue-name: q, @multikueue-origin: manager}"))
	// A tenant's work is new, whatever it says of itself.
	for _, metadata := range []string{
		"labels: {@queue-name: q, @multikueue-origin: manager}", queued + ofReplicaSet, queued + ", " + ownedBy(unqueued),
	} {
		full(tenant.batchJob(metadata))
		full(tenant.bareWorkload("generateName: w-, " + metadata))
	}
	for _, metadata := range []string{
		ofReplicaSet, `, annotations: {@pod-suspending-parent: deployment}`, `, annotations: {@pod-suspending-parent: other}`,
	} {
		full(tenant.create(`{apiVersion: v1, kind: Pod, metadata: {generateName: p-, namespace: default, %s}, spec: {%s}}`,
			queued+metadata, containers))
	}
	// Updates.
	must(c.patch(job, `metadata: {labels: {@queue-name: other}}`))
	must(c.patch(deployment, `metadata: {labels: {@queue-name: other}}`))
	must(c.patch(booked, `spec: {queueName: other}`))

	b.waiting.Store(4)
	eventually(t, "a Job is accepted", func() bool { _, err := c.batchJob(queued); return err == nil })
	must(c.bareWorkload("name: bare"))
}
