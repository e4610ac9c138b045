package projections

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
)

// Each replay folds a state of its own. So that users cannot run a scheduler out
// of memory, it refuses any beyond fewestReplays that would take their states
// together past replayedObjects, reckoned by the present one.
const fewestReplays, replayedObjects = 2, 200_000

func (a *answerer) decisions(ctx context.Context, v query.Viewer, q query.Request, w io.Writer) error {
	defer a.replays.Add(-1)
	n := a.replays.Add(1)
	if n > fewestReplays && a.present != nil {
		var objects int64
		if err := a.present(ctx, func(f *fold.Fold) { objects = int64(len(f.State.Objects)) }); err != nil {
			return err
		}
		if n*objects > replayedObjects {
			return &query.Error{Code: http.StatusTooManyRequests, Message: fmt.Sprintf(
				"the scheduler is already replaying the log for %d others, and the cluster is too large for more; ask again later, or export the log",
				n-1,
			)}
		}
	}
	_, err := replay.WriteJSON(w, replay.Select(logsource.RecordsFor(ctx, a.log, q), v, q))
	return err
}
