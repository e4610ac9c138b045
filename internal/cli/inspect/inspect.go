// Package inspect adds to the log's answers what only the cluster knows: why a job's
// pods do not run, and which job a pod belongs to.
//
// It reads when asked and with the asker's credentials, and keeps nothing between two
// questions. What it cannot read becomes a note, and never fails an explanation.
package inspect

import (
	"context"
	"encoding/json"
	"io"

	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/httpapi"
)

// Connect returns what asks the Docket and the cluster that config leads to. It does not connect yet.
func Connect(config *rest.Config) (query.Answerer, error) {
	client, err := httpapi.NewClient(config)
	if err != nil {
		return nil, err
	}
	return Answerer(client, config), nil
}

// Answerer returns log, with the pods of the cluster that config leads to. Its credentials
// must be the asker's own. It is nil if there is no cluster. Nothing is contacted yet.
func Answerer(log query.Answerer, config *rest.Config) query.Answerer { return answerer{log, config} }

type answerer struct {
	log    query.Answerer
	config *rest.Config
}

// question is one request under way.
type question struct {
	query.Request
	log    query.Answerer
	viewer query.Viewer
	// cluster is nil if there is none, or if the question is about the past.
	cluster *cluster
}

func (a answerer) Answer(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) (err error) {
	if r.Topic != query.AboutExplanation && r.Topic != query.AboutHistory {
		return a.log.Answer(ctx, v, r, w)
	}
	q := question{Request: r, log: a.log, viewer: v}
	if a.config != nil && r.At == (query.Moment{}) {
		if q.cluster, err = connect(a.config, r.Namespace); err != nil {
			return err
		}
	}
	if r.Topic == query.AboutHistory {
		h, err := q.history(ctx)
		if err != nil {
			return err
		}
		return json.NewEncoder(w).Encode(h)
	}
	e, err := q.explanation(ctx)
	if err != nil {
		return err
	}
	e.Pods = q.pods(ctx, &e)
	return json.NewEncoder(w).Encode(e)
}
