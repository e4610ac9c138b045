package migration

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/cli/migrate"
	"github.com/docket-queue/docket/test/e2e/story"
)

// BenchmarkSwitch goes to Docket and back with 5,000 Workloads, of which half run, under a stream
// of submissions. Docket admits them first, since the stand-in for Kueue cannot. Use -benchtime=1x.
func BenchmarkSwitch(b *testing.B) {
	const workloads, namespace = 5000, metav1.NamespaceDefault
	rig, ctx := story.NewRig(b, withPods), b.Context()
	must := func(err error) {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
	}
	quota := v1beta2.FlavorQuotas{Name: "main", Resources: []v1beta2.ResourceQuota{{
		Name: corev1.ResourceCPU, NominalQuota: *resource.NewQuantity(workloads/2, resource.DecimalSI),
	}}}
	must(errors.Join(
		rig.Client.Create(ctx, &v1beta2.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: "main"}}),
		rig.Client.Create(ctx, &v1beta2.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: "main"}, Spec: v1beta2.ClusterQueueSpec{
			NamespaceSelector: &metav1.LabelSelector{},
			ResourceGroups: []v1beta2.ResourceGroup{{
				CoveredResources: []corev1.ResourceName{corev1.ResourceCPU}, Flavors: []v1beta2.FlavorQuotas{quota},
			}},
		}}),
		rig.Client.Create(ctx, &v1beta2.LocalQueue{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "main"}, Spec: v1beta2.LocalQueueSpec{ClusterQueue: "main"},
		})))
	var creating errgroup.Group
	creating.SetLimit(16)
	for i := range workloads {
		meta := metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("job-", i), Labels: map[string]string{api.QueueLabel: "main"}}
		creating.Go(func() error {
			return rig.Client.Create(ctx, &batchv1.Job{ObjectMeta: meta, Spec: batchv1.JobSpec{Template: story.Template()}})
		})
	}
	must(creating.Wait())
	// running returns the generations of the Jobs that run. A stop raises one.
	running := func() map[string]int64 {
		var list batchv1.JobList
		must(rig.Client.List(ctx, &list))
		generations := map[string]int64{}
		for _, job := range list.Items {
			if !story.Suspended(&job) {
				generations[job.Name] = job.Generation
			}
		}
		return generations
	}
	for rig.Docket.Idle() != nil || len(running()) < workloads/2 {
		time.Sleep(2 * time.Second)
	}
	rig.Docket.Kill()
	must(os.RemoveAll(rig.Docket.DataDir))
	args := rig.Docket.Ingest.Args
	access, err := clientcmd.BuildConfigFromFlags("", args[slices.Index(args, "--kubeconfig")+1])
	must(err)
	access.QPS = -1
	cluster, err := migrate.Open(access)
	must(err)
	must(cmp.Or(cluster.Uninstall(ctx, config.Default(""), migrate.UninstallOptions{ForKueue: true}, io.Discard),
		rig.Client.Delete(ctx, story.Lease())))
	kueue, before := installStandIn(b, rig.Client), running()
	must(rig.Await(func() error { return story.Want(kueue.up.Load(), "the stand-in is down") }))

	measure := func(name string, to direction) {
		began, stop := time.Now(), submit(ctx, rig.Client, namespace)
		planned, err := to(cluster, ctx, switchOptions, lineFunc(func(line string) {
			if strings.Contains(line, "Start Docket now") {
				must(rig.Docket.Ingest.Launch())
			}
		}))
		must(err)
		must(planned.Run(ctx))
		b.ReportMetric(time.Since(began).Seconds(), name+"-s")
		if name == "from" {
			must(rig.Await(rig.Docket.Idle))
		}
		seen, after := stop(), running()
		b.ReportMetric(seen.refusing.Seconds(), name+"-refusing-s")
		b.ReportMetric(float64(seen.sent), name+"-submissions")
		must(
			cmp.Or(
				story.Equal("the number of unqueued Jobs", seen.unqueued, 0),
				story.Equal("the number that run", len(after), len(before)),
			),
		)
		for job, generation := range before {
			must(story.Equal("the generation of "+job, after[job], generation))
		}
	}
	for b.Loop() {
		measure("from", (*migrate.Cluster).FromKueue)
		measure("back", (*migrate.Cluster).ToKueue)
	}
}
