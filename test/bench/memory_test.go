package bench

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/test/e2e/story"
)

const unqueuedPods = 10_000

// BenchmarkUnqueuedPods reports how much Docket's resident memory grows when
// pods that it does not queue are created, and when it starts beside them.
func BenchmarkUnqueuedPods(tb *testing.B) {
	b := begin(tb)
	var base, created, restarted float64
	for b.Loop() {
		namespace := b.namespace()
		b.restart() // the first start also installs the CRDs
		before := b.residentMiB()
		b.eachPod(namespace, unqueuedPods, func(meta metav1.ObjectMeta) error {
			return b.create(&corev1.Pod{ObjectMeta: meta, Spec: story.Template().Spec})
		})
		base += before
		created += b.residentMiB() - before
		b.restart()
		restarted += b.residentMiB() - before
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(base/float64(b.N), "base-MiB")
	b.ReportMetric(created/float64(b.N), "added-MiB")
	b.ReportMetric(restarted/float64(b.N), "added-at-restart-MiB")
}

func (b bench) restart() {
	b.must(b.Docket.Ingest.Stop())
	b.must(b.Docket.Start())
}

func (b bench) residentMiB() float64 {
	b.must(b.Await(b.Docket.Idle))
	bytes, err := b.Docket.Ingest.Metric("process_resident_memory_bytes")
	b.must(err)
	return bytes / (1 << 20)
}
