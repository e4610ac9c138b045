// Package bench measures the real programs on a real control plane.
package bench

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/test/e2e/story"
)

// inFlight equals the actuator's limit, so that a bare client is no slower for want of it.
const inFlight = 32

func TestMain(m *testing.M) {
	flag.Parse()
	if flag.Lookup("test.bench").Value.String() == "" || testing.Short() {
		return // without building the programs
	}
	os.Exit(story.Main(m))
}

type bench struct {
	*testing.B
	*story.Rig
}

func begin(b *testing.B) bench {
	return bench{b, story.NewRig(b, "integrations: {frameworks: [batch/job, pod, deployment, statefulset]}\n")}
}

func (b bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bench) create(o client.Object) error { return b.Client.Create(b.Context(), o) }

func (b bench) namespace() string {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "bench-"}}
	b.must(b.create(namespace))
	return namespace.Name
}

// eachPod calls do for n pods' names, inFlight at a time.
func (b bench) eachPod(namespace string, n int, do func(metav1.ObjectMeta) error) {
	b.Helper()
	var workers sync.WaitGroup
	errs := make([]error, inFlight)
	for worker := range inFlight {
		workers.Go(func() {
			for i := worker; i < n && errs[worker] == nil; i += inFlight {
				errs[worker] = do(metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("pod-", i)})
			}
		})
	}
	workers.Wait()
	b.must(errors.Join(errs...))
}
