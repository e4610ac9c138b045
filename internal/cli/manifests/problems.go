package manifests

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/yamlnode"
	"github.com/docket-queue/docket/internal/explain"
)

// Problem is something that a cluster would accept, and that would not work as it is written.
// Its JSON names are a promise to users.
type Problem struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Object is a kind and a name. It is empty if the problem is the file's.
	Object string `json:"object,omitempty"`
	// Others counts further objects that have the same problem.
	Others  int    `json:"others,omitempty"`
	Message string `json:"message"`
}

// String is fit for a terminal.
func (p Problem) String() string {
	where := fmt.Sprintf("%s:%d: ", p.File, p.Line)
	switch {
	case p.Others > 0:
		where += fmt.Sprintf("%s and %d more: ", p.Object, p.Others)
	case p.Object != "":
		where += p.Object + ": "
	}
	return explain.Clean(where+strings.TrimSuffix(p.Message, ".")+".", len(p.File)+maxLine)
}

// place is where an object is written.
type place struct {
	file, object string
	line         int
	root         *yaml.Node // nil for work, of which there may be too much to keep
}

func placeOf(e *entry) place {
	p := place{file: e.source.name, object: e.String(), line: e.root.Line}
	if e.kind.decode != nil && e.kind != workloadKind && e.kind != nodeKind {
		p.root = e.root
	}
	return p
}

// ProblemAt returns a problem with a field of one of the Objects, such as spec.cohortName.
func (s *Set) ProblemAt(o *events.Object, path, message string) Problem {
	at := s.places[o.UID]
	if at.root != nil {
		at.line = yamlnode.Line(at.root, path)
	}
	return Problem{File: at.file, Line: at.line, Object: at.object, Message: message}
}

// Writes reports whether one of the Objects, other than work, has a field.
func (s *Set) Writes(o *events.Object, path ...string) bool {
	root := s.places[o.UID].root
	return root != nil && yamlnode.Find(root, path...) != nil
}
