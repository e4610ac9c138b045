// Package query is the vocabulary of questions about a log, and of their answers.
//
// The JSON names, topics and parameters are a promise to users: more may be
// added, but none renamed. Messages are for people, and may change.
//
// access.go says who may see which names.
package query

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
)

// The API group and version under which questions are asked over HTTP.
const (
	Group   = "query.docket-queue.github.io"
	Version = "v1"
	// Path is followed by a Topic.
	Path = "/apis/" + Group + "/" + Version + "/"
)

// Answerer is a log file, a scheduler, or a connection that leads to one.
type Answerer interface {
	// Answer writes the answer that the request's Topic describes. It may fail
	// after it has written a part of a stream.
	Answer(context.Context, Viewer, Request, io.Writer) error
}

// Ask returns an answer that is one JSON value.
func Ask[T any](ctx context.Context, a Answerer, v Viewer, r Request) (answer T, err error) {
	var data bytes.Buffer
	if err := a.Answer(ctx, v, r, &data); err != nil {
		return answer, err
	}
	if err := json.Unmarshal(data.Bytes(), &answer); err != nil {
		return answer, fmt.Errorf("the answer about %s is not Docket's: %w; check --server", r.Topic, err)
	}
	return answer, nil
}

// Error is a refusal that is meant for the user.
type Error struct {
	Code    int    `json:"code"` // an HTTP status
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

func refusal(code int) func(format string, args ...any) error {
	return func(format string, args ...any) error { return &Error{code, fmt.Sprintf(format, args...)} }
}

// These make an Error, as fmt.Errorf would.
var (
	BadRequest  = refusal(400)
	Forbidden   = refusal(403)
	NotFound    = refusal(404)
	Unavailable = refusal(503)
)
