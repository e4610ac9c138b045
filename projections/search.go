package projections

import (
	"context"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/history"
)

// search finds the jobs of a moment, and with them all others of which the log has a history.
func (a *answerer) search(ctx context.Context, v query.Viewer, q query.Request) (result query.Workloads, err error) {
	m := query.NewMatcher(q.Match)
	storage, _, err := a.histories(ctx, "")
	if err != nil {
		return result, err
	}
	found, err := history.Matching(storage, v, m)
	if err != nil {
		return result, err
	}
	if err := a.read(ctx, v, q.At, func(r answer.Reader) { found = append(found, r.Matching(m)...) }); err != nil {
		return result, err
	}
	found = answer.Rank(m, found)
	result.Total = len(found)
	found = found[min(q.Offset, len(found)):]
	if q.Limit > 0 {
		found = found[:min(q.Limit, len(found))]
	}
	absent := query.Deleted
	if q.At != (query.Moment{}) {
		absent = query.Absent
	}
	err = a.read(ctx, v, q.At, func(r answer.Reader) { result.At, result.Items = r.At, r.Found(found, absent) })
	return result, err
}
