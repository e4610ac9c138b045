package dashboard_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/cli/inspect"
	"github.com/docket-queue/docket/internal/query"
)

var podsPicture = flag.String("pods", "", "save a picture of the pods' causes in this file")

// podCauses has a job of whose five pods one is ready, and four have a message that is markup.
func podCauses(t *testing.T, b browser, a query.Answerer) {
	var list corev1.PodList
	for i := range 5 {
		message := "1 Insufficient cpu. " + hostile + strings.Repeat("x", 200)
		c := corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Message: message}
		if i == 0 {
			c = corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue}
		}
		list.Items = append(list.Items, corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("train-", i)}, Status: corev1.PodStatus{Conditions: []corev1.PodCondition{c}},
		})
	}
	cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(list)
	}))
	t.Cleanup(cluster.Close)

	b = b.visit(t, serve(t, inspect.Answerer(a, &rest.Config{Host: cluster.URL}), false)+"#queue=research&namespace=lab&name=train")
	b.sees("#pods", "4 of 5 pods: kube-scheduler finds no node", hostile, "lower the quota", "train-1, train-2, train-3 and 1 more")
	b.holds(`!document.querySelector('#pods img')`)
	b.holds(`document.querySelector('#pods').scrollWidth <= document.querySelector('#job').clientWidth`)
	if *podsPicture != "" {
		b.screenshot(*podsPicture)
	}
	b.click("#history a", "09:00:03")
	b.sees("#pods", "no pods' causes")
}
