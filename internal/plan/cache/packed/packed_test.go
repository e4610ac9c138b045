package packed

import (
	"fmt"
	"reflect"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/randfill"

	"github.com/docket-queue/docket/internal/api/v1beta2"
)

func roundTrips[T any](t *testing.T) {
	filler := randfill.NewWithSeed(1).NilChance(0.4).NumElements(0, 2).Funcs(func(q *resource.Quantity, c randfill.Continue) {
		*q = resource.MustParse([]string{"1", "250m", "3Gi", "1k"}[c.Intn(4)])
	})
	packer, objects := For[T](), map[*T]Object{}
	for range 200 {
		object := new(T)
		filler.Fill(object)
		objects[object], _ = packer.Pack(object)
		packer.uses = minUses // so that dictionaries come and go
	}
	for object, packed := range objects {
		if got := packed.Unpack(); !reflect.DeepEqual(got, object) {
			t.Fatalf("packed %+v, and got %+v", object, got)
		}
	}
}

func TestObjectsUnpackAsTheyWere(t *testing.T) {
	t.Run("Workload", roundTrips[v1beta2.Workload])
	t.Run("Job", roundTrips[batchv1.Job])
	t.Run("Event", roundTrips[corev1.Event])
}

func TestSimilarObjectsTakeLittleRoom(t *testing.T) {
	packer := For[batchv1.Job]()
	var last Object
	for i := range 1000 {
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: "research", Name: fmt.Sprint("train-", i)}}
		job.Spec.Template.Spec.Containers = []corev1.Container{
			{
				Name:    "main",
				Image:   "example.com/research/trainer:v1.2.3",
				Command: []string{"python", "-m", "trainer.main", "--config=/etc/trainer/config.yaml"},
			},
		}
		last, _ = packer.Pack(job)
	}
	if 3*len(last.data) > len(packer.flat) {
		t.Errorf("%d bytes are packed to %d", len(packer.flat), len(last.data))
	}
	if _, ok := packer.Pack(&corev1.Pod{}); ok {
		t.Error("a Packer of Jobs took a Pod")
	}
}
