package kueuectl

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/query"
)

// recorded gives one answer, whatever the question.
type recorded json.RawMessage

func (r recorded) Answer(_ context.Context, _ query.Viewer, _ query.Request, w io.Writer) error {
	_, err := w.Write(r)
	return err
}

// "answer" sets what the log says, and "tree" and "workloads" print it.
func TestTables(t *testing.T) {
	var answer recorded
	datadriven.RunTest(t, "testdata/tables", func(t *testing.T, d *datadriven.TestData) string {
		var out strings.Builder
		s := &Session{
			Direct:    true,
			Namespace: "lab",
			Out:       &out,
			Notes:     &out,
			Ask:       func(use func(query.Answerer) error) error { return use(answer) },
		}
		o := NewOutput(d.Input)
		o.AllowMissingKeys = !d.HasArg("strict")
		var f Filter
		d.MaybeScanArgs(t, "status", &f.Statuses)
		var err error
		switch d.Cmd {
		case "answer":
			answer, err = yaml.YAMLToJSON([]byte(d.Input))
		case "tree":
			var tree TreeFilter
			d.MaybeScanArgs(t, "name", &tree.Name)
			d.MaybeScanArgs(t, "resource", &tree.Resources)
			err = s.Tree(t.Context(), tree, o)
		case "workloads":
			err = s.List(t.Context(), Workload, f, o)
		default:
			d.Fatalf(t, "unknown command")
		}
		if err != nil {
			return "error: " + err.Error()
		}
		return out.String()
	})
}
