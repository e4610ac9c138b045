package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
)

// results is what -json writes: every run, so that medians can be taken again.
type results struct {
	Jobs       int      `json:"jobs"`
	Cores      int      `json:"cores"`
	Contenders []series `json:"contenders"`
}

type series struct {
	Name string   `json:"name"`
	Runs []sample `json:"runs"`
}

// A sample is one run of one contender.
type sample struct {
	Figures []figure `json:"figures"`
	Burst   curve    `json:"burst,omitempty"`
	Backlog curve    `json:"backlog,omitempty"`
}

type label struct {
	Section string `json:"section"`
	Name    string `json:"name"`
	Unit    string `json:"unit,omitempty"`
}

type figure struct {
	label
	Value float64 `json:"value"`
}

func (s *sample) add(section, name, unit string, value float64) {
	s.Figures = append(s.Figures, figure{label{section, name, unit}, value})
}

func (r *results) add(name string, s sample) {
	i := slices.IndexFunc(r.Contenders, func(c series) bool { return c.Name == name })
	if i < 0 {
		i, r.Contenders = len(r.Contenders), append(r.Contenders, series{Name: name})
	}
	r.Contenders[i].Runs = append(r.Contenders[i].Runs, s)
}

// values has a figure for each run, or is nil if no run has it. A kind of write
// that only some runs saw is zero in the others.
func (c series) values(l label) (values []float64) {
	for i, run := range c.Runs {
		if at := slices.IndexFunc(run.Figures, func(f figure) bool { return f.label == l }); at >= 0 {
			if values == nil {
				values = make([]float64, len(c.Runs))
			}
			values[i] = run.Figures[at].Value
		}
	}
	return values
}

func (r *results) save(path string) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

func loadResults(path string) (*results, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("-from must name a file that -json wrote: %w", err)
	}
	var r results
	if err := json.Unmarshal(text, &r); err != nil {
		return nil, fmt.Errorf("-from must name a file that -json wrote: %s: %w", path, err)
	}
	if r.Jobs < 1 || len(r.Contenders) == 0 {
		return nil, fmt.Errorf("-from must name a file that -json wrote: %s has no results", path)
	}
	return &r, nil
}
