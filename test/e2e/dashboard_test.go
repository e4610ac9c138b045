package e2e

import (
	"cmp"
	"testing"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/test/e2e/story"
)

// The page itself is tested in internal/cli/dashboard.
func TestDashboardOfALiveCluster(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 1)
	s.Submit("first", "q", 1)
	s.Runs("first")
	s.Submit("second", "q", 1)
	s.Waits("second")

	dashboard := s.Dashboard("--kubeconfig", s.Kubeconfig())
	second := query.Request{Topic: query.AboutExplanation, Namespace: s.Job("second").Namespace, Name: "second"}
	stands := func(at query.Moment, want query.Status) (e query.Explanation) {
		second.At = at
		s.Eventually("the dashboard calls second "+string(want), func() (err error) {
			e, err = query.Ask[query.Explanation](s.Context(), dashboard, query.Everything, second)
			return cmp.Or(err, story.Equal("its status", e.Status, want))
		})
		return e
	}
	waiting := stands(query.Moment{}, query.Waiting)
	s.Succeed("first")
	s.Succeed("second")
	stands(query.Moment{}, query.Finished)
	stands(waiting.At, query.Waiting)

	timeline, err := query.Ask[query.Timeline](s.Context(), dashboard, query.Everything,
		query.Request{Topic: query.AboutTimeline, ClusterQueue: waiting.ClusterQueue})
	s.Must(err)
	s.Must(story.Equal("the number of charts of usage", len(timeline.Usage), 1))
}
