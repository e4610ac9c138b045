package migrate

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// maxNamed is how many objects a line of text names. JSON names them all.
const maxNamed = 3

// Report is what Check found. Its JSON is what users' scripts read.
type Report struct {
	// Blockers must go for Docket to take over.
	Blockers []Finding `json:"blockers"`
	// Unhonoured is in use, but Docket does not act on it.
	Unhonoured []Finding `json:"unhonoured"`
	Notes      []Finding `json:"notes"`
}

// Finding is about one object, or about the Configuration, which has no name.
type Finding struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Message   string `json:"message"`
}

func about(o *object, messages ...string) (findings []Finding) {
	for _, message := range messages {
		findings = append(findings, Finding{o.GetKind(), o.GetNamespace(), o.GetName(), message})
	}
	return findings
}

// WriteText says each thing once, however many objects it is true of.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	section(&text, "In the way", "Nothing stands in the way.", r.Blockers)
	section(&text, "In use, but not honoured", "Docket honours all that is in use.", r.Unhonoured)
	if len(r.Notes) > 0 {
		section(&text, "Take care", "", r.Notes)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func section(text *strings.Builder, title, ifEmpty string, findings []Finding) {
	if text.Len() > 0 {
		text.WriteString("\n")
	}
	if len(findings) == 0 {
		fmt.Fprintln(text, ifEmpty)
		return
	}
	fmt.Fprintf(text, "%s:\n", title)
	var topics []Finding
	names := map[Finding][]string{}
	for _, f := range findings {
		topic := Finding{Kind: f.Kind, Message: f.Message}
		if names[topic] == nil {
			topics = append(topics, topic)
		}
		names[topic] = append(names[topic], path.Join(f.Namespace, f.Name))
	}
	last := ""
	for _, topic := range topics {
		if subject := strings.TrimSpace(topic.Kind + " " + some(names[topic])); subject != last {
			fmt.Fprintf(text, "  %s\n", subject)
			last = subject
		}
		fmt.Fprintf(text, "    %s\n", topic.Message)
	}
}

func some(names []string) string {
	names = slices.Compact(slices.Clone(names))
	if len(names) <= maxNamed {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "s") {
		noun += "e"
	} else if stem, found := strings.CutSuffix(noun, "y"); found {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
