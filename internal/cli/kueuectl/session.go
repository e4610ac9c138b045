// Package kueuectl is what the commands list, create, stop, resume, delete and
// tree do.
//
// Changes go to the Kubernetes API. Listings come from there too, unless only
// the log can answer: for a file, for the past, and at Docket's own address.
// Both ways lead to the types of package query, so each table is written once.
package kueuectl

import (
	"context"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
)

// Session is one command's surroundings. It connects only when it has to.
type Session struct {
	// Config leads to the cluster, and Ask to the log.
	Config func() (*rest.Config, error)
	Ask    func(use func(query.Answerer) error) error
	// Direct means that Ask reads a log itself, and that there is no cluster.
	Direct    bool
	Namespace string
	// Out takes the result, and Notes what a script should not take for it.
	Out, Notes io.Writer

	config *rest.Config
	client dynamic.Interface
	mapper meta.RESTMapper
	mirror *mirror // only during a watch
}

// maxText bounds a text from a server or a log. The longest name has 253 bytes.
const maxText = 1024

func clean(text string) string { return explain.Clean(text, maxText) }

func (s *Session) note(format string, args ...any) {
	_, _ = fmt.Fprintln(s.Notes, clean(fmt.Sprintf(format, args...))) // there is nowhere else to say it
}

func ask[T any](ctx context.Context, s *Session, r query.Request) (answer T, err error) {
	err = s.Ask(func(a query.Answerer) error {
		answer, err = query.Ask[T](ctx, a, query.Everything, r)
		return err
	})
	return answer, err
}
