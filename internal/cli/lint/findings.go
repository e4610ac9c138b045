package lint

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// maxPrinted keeps one mistake in a template from burying all else. JSON has every problem.
const maxPrinted = 100

// Findings are what docket simulate says of the files themselves. Their JSON names are a promise to users.
type Findings struct {
	Problems []manifests.Problem `json:"problems,omitempty"`
	// Changes is nil unless there is a base.
	Changes []Change `json:"changes,omitzero"`
}

func (f Findings) texts() (texts []string) {
	for _, p := range f.Problems {
		texts = append(texts, p.String())
	}
	return texts
}

// Notes returns some notes without those that a problem repeats or, for JSON, with each problem among them.
func (f Findings) Notes(notes []string, withProblems bool) []string {
	texts := f.texts()
	if withProblems {
		return append(notes, slices.DeleteFunc(texts, func(text string) bool { return slices.Contains(notes, text) })...)
	}
	return slices.DeleteFunc(notes, func(note string) bool {
		return slices.Contains(texts, note) || slices.ContainsFunc(f.Problems, func(p manifests.Problem) bool {
			return strings.HasPrefix(note, p.Object+" ") && strings.HasSuffix(note, p.Message)
		})
	})
}

// Write prints the changes, and then the problems.
func (f Findings) Write(w io.Writer) error {
	var p terminal.Page
	switch {
	case len(f.Changes) > 0:
		p.Heading("Changes from the base")
		p.Row("  CLUSTERQUEUE", "FLAVOR", "RESOURCE", "GUARANTEE", "OF THAT AT ONCE", "CEILING")
	case f.Changes != nil:
		p.Heading("No queue's guarantee or ceiling differs from the base.")
	}
	for _, c := range f.Changes {
		p.Row("  "+c.ClusterQueue, c.Flavor, c.Resource,
			c.cell(func(e *Entitlement) *resource.Quantity { return &e.Guarantee }),
			c.cell(func(e *Entitlement) *resource.Quantity { return &e.AtOnce }),
			c.cell(func(e *Entitlement) *resource.Quantity { return &e.Ceiling }))
	}
	texts := f.texts()
	if len(texts) > maxPrinted {
		texts = append(texts[:maxPrinted], fmt.Sprintf("There are %d more; -o json has all.", len(texts)-maxPrinted))
	}
	p.List("Problems", texts)
	return p.Print(w)
}

func (c Change) cell(figure func(*Entitlement) *resource.Quantity) string {
	text := func(e *Entitlement) string {
		switch {
		case e == nil:
			return "none"
		case e.Inactive:
			return "inactive"
		}
		return figure(e).String()
	}
	if before, after := text(c.Before), text(c.After); before != after {
		return before + " -> " + after
	}
	return text(c.After)
}
