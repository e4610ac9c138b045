//go:build unix

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

// failovers is how often each leader is killed.
const failovers = 3

// BenchmarkFailover reports the time from a leader's kill -9 until a Job that is
// submitted just then has been resumed. "none" is that time with no fault.
func BenchmarkFailover(tb *testing.B) {
	docket := story.NewReplicated(tb)
	b := bench{tb, &story.Rig{Client: docket.Client()}}
	namespace := b.namespace()
	b.ampleQueue(namespace)
	b.resume(namespace)
	times := map[string][]float64{}
	for b.Loop() {
		for _, victim := range slices.Repeat([]string{"none", "ingest", "scheduler", "actuator", "nats"}, failovers) {
			leader, err := &story.Process{}, error(nil)
			if victim == "nats" {
				leader, err = docket.NATSLeader()
			} else if victim != "none" {
				leader, err = docket.Leader(victim)
			}
			b.must(err)
			began := time.Now()
			leader.Kill()
			b.resume(namespace)
			times[victim] = append(times[victim], time.Since(began).Seconds())
			b.must(docket.Heal())
			b.resume(namespace)
		}
	}
	b.ReportMetric(0, "ns/op")
	for victim, seconds := range times {
		slices.Sort(seconds)
		b.ReportMetric(seconds[len(seconds)/2], victim+"-median-s")
		b.ReportMetric(slices.Max(seconds), victim+"-max-s")
	}
}

func (b bench) ampleQueue(namespace string) {
	meta := metav1.ObjectMeta{Name: namespace}
	b.must(b.create(&v1beta2.ResourceFlavor{ObjectMeta: meta}))
	b.must(b.create(&v1beta2.ClusterQueue{ObjectMeta: meta, Spec: v1beta2.ClusterQueueSpec{
		NamespaceSelector: &metav1.LabelSelector{},
		ResourceGroups: []v1beta2.ResourceGroup{
			{CoveredResources: []corev1.ResourceName{corev1.ResourceCPU}, Flavors: []v1beta2.FlavorQuotas{{
				Name: namespace, Resources: []v1beta2.ResourceQuota{{Name: corev1.ResourceCPU, NominalQuota: resource.MustParse("1M")}},
			}}},
		},
	}}))
	meta.Namespace = namespace
	b.must(b.create(&v1beta2.LocalQueue{ObjectMeta: meta, Spec: v1beta2.LocalQueueSpec{ClusterQueue: namespace}}))
}

// resume submits a Job and waits until it is resumed.
func (b bench) resume(namespace string) {
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "job-", Labels: map[string]string{api.QueueLabel: namespace}},
		Spec:       batchv1.JobSpec{Template: story.Template()},
	}
	b.must(story.Await(func() error { return b.create(job) }))
	b.must(story.Await(func() error {
		if err := b.Client.Get(b.Context(), client.ObjectKeyFromObject(job), job); err != nil || !story.Suspended(job) {
			return err
		}
		return fmt.Errorf("the Job %s is suspended", job.Name)
	}))
}
