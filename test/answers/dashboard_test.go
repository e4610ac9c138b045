package answers

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

func TestTheDashboardsAnswersAgree(t *testing.T) {
	red, preempted, lent := query.Viewer{Namespaces: []string{"red"}}, 0, 0
	eachLog(t, func(t *testing.T, log []store.Record) {
		a := over(t, log)
		for _, at := range moments(log) {
			queues := ask[query.Queues](t, a, query.Everything, query.Request{Topic: query.AboutQueues, At: at})
			checkStages(t, a, at)
			lent += checkLoans(t, queues)
			for _, topic := range []query.Topic{query.AboutSearch, query.AboutPreemptions} {
				if seen := raw(t, a, red, query.Request{Topic: topic, At: at}); strings.Contains(seen, "blue") {
					t.Errorf("red was told of blue: %s", seen)
				}
			}
		}
		for _, p := range ask[query.Preemptions](t, a, query.Everything, query.Request{Topic: query.AboutPreemptions}).Items {
			preempted++
			if p.Job == nil || p.ClusterQueue == "" || (p.Partial && len(p.Quota) == 0) {
				t.Errorf("a preemption is %+v", p)
			}
		}
	})
	if preempted == 0 || lent == 0 {
		t.Errorf("the logs had %d preemptions and %d loans", preempted, lent)
	}
}

// checkStages checks that the page's lists have each job once, and that a search finds it.
func checkStages(t *testing.T, a query.Answerer, at query.Moment) {
	list := func(q query.Request) query.Workloads {
		q.Topic, q.At = query.AboutWorkloads, at
		return ask[query.Workloads](t, a, query.Everything, q)
	}
	all, parts := list(query.Request{}), list(query.Request{Pending: true}).Total
	for _, stage := range []query.Stage{query.StageHolding, query.StageOutside, query.StageEnded} {
		parts += list(query.Request{Stage: stage}).Total
	}
	if parts != all.Total {
		t.Errorf("at %s the lists have %d of %d", &at, parts, all.Total)
	}
	found := ask[query.Workloads](t, a, query.Everything, query.Request{Topic: query.AboutSearch, At: at})
	for _, item := range all.Items {
		same := func(other query.Workload) bool { return other.Ref == item.Ref && other.Status != query.Absent }
		if item.Kind != "Workload" && !slices.ContainsFunc(found.Items, same) {
			t.Errorf("at %s a search misses %+v", &at, item)
		}
	}
}

// checkLoans checks that nobody lends what it uses, or more than is borrowed. It returns how many lend.
func checkLoans(t *testing.T, queues query.Queues) (lenders int) {
	balance := map[[2]string]*resource.Quantity{}
	for _, cq := range queues.ClusterQueues {
		for _, q := range cq.Quotas {
			key := [2]string{q.Flavor, q.Resource}
			if balance[key] == nil {
				balance[key] = &resource.Quantity{}
			}
			balance[key].Add(q.Borrowed)
			balance[key].Sub(q.Lent)
			taken := q.Used.DeepCopy()
			taken.Add(q.Lent)
			if q.Idle.Cmp(q.Used) > 0 || (!q.Lent.IsZero() && taken.Cmp(q.Nominal) > 0) {
				t.Errorf("at %s, %s has %+v", &queues.At, cq.Name, q)
			}
			lenders += q.Lent.Sign()
		}
	}
	for key, left := range balance {
		if left.Sign() < 0 {
			t.Errorf("at %s, of %v more is lent than borrowed", &queues.At, key)
		}
	}
	return lenders
}
