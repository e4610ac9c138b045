package query

import (
	"strings"

	"github.com/docket-queue/docket/events"
)

// Matcher finds jobs by a part of their name, in any case. It is not safe for concurrent use.
//
// The text is PART, KIND/PART, NAMESPACE/PART or NAMESPACE/KIND/PART, where a
// part of the namespace is enough. The empty text matches every job.
type Matcher struct {
	qualifiers []string
	part       string
	kinds      map[qualifiedKind]bool // Means is too slow to ask of every job
}

type qualifiedKind struct {
	qualifier string
	kind      events.Kind
}

// NewMatcher reads a Request's Match.
func NewMatcher(text string) *Matcher {
	words := strings.Split(strings.ToLower(text), "/")
	for i := range words {
		words[i] = strings.TrimSpace(words[i])
	}
	return &Matcher{qualifiers: words[:len(words)-1], part: words[len(words)-1], kinds: map[qualifiedKind]bool{}}
}

// Matches reports whether the text finds a job.
func (m *Matcher) Matches(job Ref) bool {
	if !strings.Contains(strings.ToLower(job.Name), m.part) {
		return false
	}
	for _, qualifier := range m.qualifiers {
		if !strings.Contains(strings.ToLower(job.Namespace), qualifier) && !m.means(qualifier, job.Kind) {
			return false
		}
	}
	return true
}

// MatchesWorkload reports whether the text finds a job by the name of its Workload. Such names
// share a prefix and end in a hash, so a part is enough only after the kind, as in workload/PART.
func (m *Matcher) MatchesWorkload(namespace, name string) bool {
	meant := m.IsWhole(name)
	for _, qualifier := range m.qualifiers {
		meant = meant || (qualifier != "" && m.means(qualifier, events.KindWorkload))
	}
	return meant && m.Matches(Ref{Kind: events.KindWorkload, Namespace: namespace, Name: name})
}

// IsWhole reports whether the text has the whole of a name.
func (m *Matcher) IsWhole(name string) bool { return strings.EqualFold(name, m.part) }

func (m *Matcher) means(qualifier string, kind events.Kind) bool {
	key := qualifiedKind{qualifier, kind}
	means, known := m.kinds[key]
	if !known {
		means = Means(qualifier, kind)
		m.kinds[key] = means
	}
	return means
}
