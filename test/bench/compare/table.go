package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// cpuPrefix begins the sections that say where the time went.
const cpuPrefix = "CPU: "

// A comparison is a column of ratios.
type comparison struct{ over, under series }

func (r *results) comparisons() (all []comparison) {
	named := map[string]series{}
	for _, c := range r.Contenders {
		named[c.Name] = c
	}
	for _, c := range []comparison{{named[kueueName], named[docketName]}, {named[docketName], named[floorName]}} {
		if c.over.Name != "" && c.under.Name != "" {
			all = append(all, c)
		}
	}
	return all
}

// ratio is the median of the ratios within each run, since the machine's speed
// drifts between runs. It is empty where a ratio would mean nothing.
func (c comparison) ratio(l label) string {
	over, under := c.over.values(l), c.under.values(l)
	var ratios []float64
	for i := range min(len(over), len(under)) {
		if over[i] <= 0 || under[i] <= 0 {
			return ""
		}
		ratios = append(ratios, over[i]/under[i])
	}
	if len(ratios) == 0 || l.Unit == "%" {
		return ""
	}
	return fmt.Sprintf("%.2f", median(ratios))
}

// detail puts the headline figures first, then their breakdowns, then the CPU's.
func detail(section string) int {
	if strings.HasPrefix(section, cpuPrefix) {
		return math.MaxInt32
	}
	return strings.Count(section, ":")
}

// labels lists each figure once, by section.
func (r *results) labels() (labels []label) {
	place := map[string]int{}
	for _, c := range r.Contenders {
		for _, run := range c.Runs {
			for _, f := range run.Figures {
				if _, known := place[f.Section]; !known {
					place[f.Section] = len(place)
				}
				if !slices.Contains(labels, f.label) {
					labels = append(labels, f.label)
				}
			}
		}
	}
	slices.SortStableFunc(labels, func(a, b label) int {
		return cmp.Or(detail(a.Section)-detail(b.Section), place[a.Section]-place[b.Section])
	})
	return labels
}

func printTable(w io.Writer, r *results) error {
	var out strings.Builder
	row := func(name string, cells []string) {
		line := fmt.Sprintf("%-48s", name)
		for _, cell := range cells {
			line += fmt.Sprintf("%14s", cell)
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	var heads []string
	for _, c := range r.Contenders {
		heads = append(heads, c.Name)
	}
	comparisons := r.comparisons()
	for _, c := range comparisons {
		heads = append(heads, c.over.Name+"/"+c.under.Name)
	}
	row(fmt.Sprintf("%d Jobs, %d cores, median of %d", r.Jobs, r.Cores, len(r.Contenders[0].Runs)), heads)
	section := ""
	for _, l := range r.labels() {
		if l.Section != section {
			section = l.Section
			row(section, nil)
		}
		var cells []string
		for _, c := range r.Contenders {
			cells = append(cells, formatMedian(c.values(l)))
		}
		for _, c := range comparisons {
			cells = append(cells, c.ratio(l))
		}
		row("  "+strings.TrimSuffix(l.Name+", "+l.Unit, ", "), cells)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func formatMedian(values []float64) string {
	switch m := median(values); {
	case values == nil:
		return ""
	case math.Abs(m) >= 100:
		return fmt.Sprintf("%.0f", m)
	case math.Abs(m) >= 10:
		return fmt.Sprintf("%.1f", m)
	default:
		return fmt.Sprintf("%.2f", m)
	}
}
