package terminal

import (
	"fmt"
	"strings"

	"github.com/docket-queue/docket/internal/query"
)

// Pods adds what a job's pods say, if that is anything.
func Pods(p *Page, pods *query.Pods) {
	if pods == nil || len(pods.Causes)+len(pods.Notes) == 0 {
		return
	}
	p.Heading("What its pods say")
	for _, c := range pods.Causes {
		p.Row("  " + c.Headline(pods.Total))
		field := func(name, value string) {
			if value != "" {
				p.Row("    "+name+":", value)
			}
		}
		field("Kubernetes says", c.Detail)
		if c.LastSeen != 0 {
			field("Last seen", Time(c.LastSeen))
		}
		names := strings.Join(c.Examples, ", ")
		if more := c.Pods - len(c.Examples); names != "" && more > 0 {
			names += fmt.Sprintf(" and %d more", more)
		}
		field("Pods", names)
		field("What to do", c.Advice)
	}
	for _, note := range pods.Notes {
		p.Row("  " + note)
	}
}

func viaPod(p *Page, pod string, job query.Ref) {
	if pod != "" {
		p.Line("pod/%s belongs to %s.", pod, job)
	}
}
