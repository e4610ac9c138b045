package kueuectl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
)

// Each line of input is a case. Those of quota have the three flags, separated by |.
func TestFlags(t *testing.T) {
	parsers := map[string]func(string) ([]string, error){"quota": showQuota, "taints": showTaints, "tolerations": showTolerations}
	datadriven.RunTest(t, "testdata/flags", func(_ *testing.T, d *datadriven.TestData) string {
		var out strings.Builder
		for line := range strings.SplitSeq(d.Input, "\n") {
			results, err := parsers[d.Cmd](line)
			if err != nil {
				results = []string{"error: " + err.Error()}
			}
			fmt.Fprintln(&out, strings.Join(results, "\n"))
		}
		return out.String()
	})
}

func showQuota(line string) (lines []string, err error) {
	var flags [3][]string
	for i, text := range strings.SplitN(line, "|", len(flags)) {
		text = strings.TrimSpace(text)
		if text != "" {
			flags[i] = strings.Split(text, ",")
		}
	}
	groups, err := resourceGroups(flags[0], flags[1], flags[2])
	for _, g := range groups {
		for _, f := range g.Flavors {
			text := fmt.Sprint(g.CoveredResources, " ", f.Name, ":")
			for _, r := range f.Resources {
				text += fmt.Sprintf(" %s=%s", r.Name, &r.NominalQuota)
				if r.BorrowingLimit != nil {
					text += " borrows " + r.BorrowingLimit.String()
				}
				if r.LendingLimit != nil {
					text += " lends " + r.LendingLimit.String()
				}
			}
			lines = append(lines, text)
		}
	}
	return lines, err
}

func showTaints(line string) (lines []string, err error) {
	taints, err := parseTaints(strings.Split(line, ","))
	for _, t := range taints {
		lines = append(lines, fmt.Sprintf("%q %q %q", t.Key, t.Value, t.Effect))
	}
	return lines, err
}

func showTolerations(line string) (lines []string, err error) {
	tolerations, err := parseTolerations(strings.Split(line, ","))
	for _, t := range tolerations {
		lines = append(lines, fmt.Sprintf("%q %s %q %q", t.Key, t.Operator, t.Value, t.Effect))
	}
	return lines, err
}

func FuzzFlags(f *testing.F) {
	f.Add("a:cpu=1;memory=2Gi,b:memory=1;cpu=2|a:cpu=1|c:gpu=1")
	f.Add("k=v:NoSchedule,:NoExecute")
	f.Fuzz(func(t *testing.T, line string) {
		for _, show := range []func(string) ([]string, error){showQuota, showTaints, showTolerations} {
			if lines, err := show(line); err != nil && len(lines) > 0 {
				t.Errorf("got both %q and %v", lines, err)
			}
		}
	})
}
