package decode_test

import (
	"encoding/json"
	"reflect"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/randfill"

	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

func agrees[T any](t *testing.T, raw []byte) {
	t.Helper()
	var got, want T
	if err := kubejson.Unmarshal(raw, &want); err != nil {
		t.Fatal(err)
	}
	if err := decode.Quickly(raw, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%s is read as\n%+v, %v; the API server reads\n%+v", raw, got, err, want)
	}
}

func agreesAtRandom[T any](t *testing.T) {
	t.Helper()
	for seed := range int64(30) {
		var object T
		randfill.NewWithSeed(seed).NilChance(0.3).NumElements(0, 2).Funcs(
			func(q *resource.Quantity, c randfill.Continue) {
				*q = *resource.NewMilliQuantity(c.Int63(), resource.DecimalSI)
			},
			func(n *intstr.IntOrString, c randfill.Continue) { *n = intstr.FromInt32(c.Int31()) },
			func(f *metav1.FieldsV1, _ randfill.Continue) { _ = f.UnmarshalJSON([]byte(`{"f:spec":{}}`)) },
		).Fill(&object)
		raw, err := json.Marshal(&object)
		if err != nil {
			t.Fatal(err)
		}
		agrees[T](t, raw)
	}
}

func TestQuicklyReadsWhatTheAPIServerWould(t *testing.T) {
	agreesAtRandom[v1beta2.Workload](t)
	agreesAtRandom[v1beta2.ClusterQueue](t)
	agreesAtRandom[v1beta2.MultiKueueCluster](t)
	agreesAtRandom[batchv1.Job](t)
	agreesAtRandom[corev1.Pod](t)
	agreesAtRandom[appsv1.StatefulSet](t)
	for _, raw := range []string{
		`{"Spec": {"queueName": "wrong case"}, "unknown": 1}`,
		`{"metadata": {"creationTimestamp": null, "labels": null}, "spec": {"podSets": [], "priority": null}}`,
		`{"spec": {"queueName": "first", "queueName": "last"}}`,
		"{\"spec\": {\"queueName\": \"\xff\"}}",
	} {
		agrees[v1beta2.Workload](t, []byte(raw))
	}
}
