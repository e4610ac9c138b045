package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/explain"
)

const (
	// maxMistakes fill a screen. The rest are counted.
	maxMistakes = 20
	// maxNotes leaves room for every reason and kind of a real cluster's dump.
	maxNotes = 100
	// maxLine bounds a message, which may quote a user's value.
	maxLine = 600
)

// report collects mistakes and notes.
type report struct {
	mistakes []mistake
	unshown  int
	remarks  []*remark
	byKey    map[string]*remark
}

type mistake struct {
	file, line int // for their order
	text       string
}

// A remark is one note on any number of objects.
type remark struct {
	count int
	text  func(count int) string
	// first is the first object's problem, or nil for a remark that is none.
	first *Problem
}

// source is a file, and its place among the files.
type source struct {
	name  string
	order int
}

// fail takes the line 0 for a whole file.
func (r *report) fail(in source, line int, format string, args ...any) {
	if len(r.mistakes) == maxMistakes {
		r.unshown++
		return
	}
	where := in.name
	if line > 0 {
		where = fmt.Sprintf("%s:%d", in.name, line)
	}
	r.mistakes = append(r.mistakes, mistake{in.order, line, explain.Clean(where+": "+fmt.Sprintf(format, args...), len(where)+maxLine)})
}

// refuse reports a field of a document.
func (r *report) refuse(doc *document, path, format string, args ...any) {
	if len(r.mistakes) == maxMistakes {
		r.unshown++ // before the search for the line
		return
	}
	r.fail(doc.source, doc.line(path), "%s: %s: %s", doc, path, fmt.Sprintf(format, args...))
}

// refuseAll reports whether there was an error.
func (r *report) refuseAll(doc *document, errs field.ErrorList) bool {
	for _, err := range errs {
		r.refuse(doc, err.Field, "%s", err.ErrorBody())
	}
	return len(errs) > 0
}

// refuseViolations reports whether there was a violation.
func (r *report) refuseViolations(doc *document, violations []violation) bool {
	for _, v := range violations {
		r.refuse(doc, v.path, "%s", v.message)
	}
	return len(violations) > 0
}

func (r *report) count() int { return len(r.mistakes) + r.unshown }

func (r *report) err() error {
	slices.SortStableFunc(r.mistakes, func(a, b mistake) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line)) })
	var errs []error
	for _, m := range r.mistakes {
		errs = append(errs, errors.New(m.text))
	}
	if r.unshown > 0 {
		errs = append(errs, fmt.Errorf("and %d more", r.unshown))
	}
	return errors.Join(errs...)
}

func (r *report) remark(key string, text func(count int) string) {
	if r.byKey == nil {
		r.byKey = map[string]*remark{}
	}
	if r.byKey[key] == nil {
		r.byKey[key] = &remark{text: text}
		r.remarks = append(r.remarks, r.byKey[key])
	}
	r.byKey[key].count++
}

// leaveOut counts a document among those of its kind that share the reason.
func (r *report) leaveOut(doc *document, why string) {
	r.remark(doc.gvk.Kind+"\n"+why, func(count int) string {
		if count == 1 {
			return fmt.Sprintf("Left out %s: %s.", doc, why)
		}
		return fmt.Sprintf("Left out %d objects of kind %s: %s.", count, doc.gvk.Kind, why)
	})
}

// problem counts the objects that share a key.
func (r *report) problem(key string, first Problem) {
	r.remark(key, func(count int) string {
		counted := first
		counted.Others = count - 1
		return counted.String()
	})
	r.byKey[key].first = cmp.Or(r.byKey[key].first, &first)
}

// warn names only the first of the documents that get one warning. Most
// warnings begin with the path of a field.
func (r *report) warn(doc *document, warnings ...string) {
	for _, warning := range warnings {
		if known := r.byKey[warning]; known != nil {
			known.count++
			continue
		}
		r.problem(warning, Problem{File: doc.source.name, Line: doc.line(leadingPath(warning)), Object: doc.String(), Message: warning})
	}
}

// ignore is leaveOut for an object whose author expects it to be queued, or to count.
func (r *report) ignore(doc *document, why string) { r.warn(doc, "is left out: "+why) }

func (r *report) problems() (problems []Problem) {
	for _, remark := range r.remarks {
		if remark.first != nil && remark.first.Message != mayKeepFlavor {
			problem := *remark.first
			problem.Others = remark.count - 1
			problems = append(problems, problem)
		}
	}
	return problems
}

func leadingPath(text string) string {
	path, _, _ := strings.Cut(text, " ")
	return strings.TrimSuffix(path, ":")
}

func (r *report) notes() (notes []string) {
	for i, remark := range r.remarks {
		if i == maxNotes {
			return append(notes, fmt.Sprintf("There are %d more notes.", len(r.remarks)-i))
		}
		notes = append(notes, explain.Clean(remark.text(remark.count), 2*maxLine))
	}
	return notes
}
