package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/template"
)

// The size of a panel's axes, and the room for each panel. The template has them too.
const axesWidth, axesHeight, panelWidth = 350, 220, 440

//go:embed plot.svg.tmpl
var plotSource string

var plotTemplate = template.Must(template.New("plot").Parse(plotSource))

// The colours are mid-tones, since an image cannot know the page's background.
// The dashes tell the lines apart without them.
var styles = map[string]style{
	docketName: {"#2f81f7", "none"},
	kueueName:  {"#d9640d", "9 4"},
	floorName:  {"#767d86", "2 4"},
}

type style struct{ Colour, Dashes string }

type panel struct {
	Title         string
	Left          int
	Seconds, Jobs []tick
	Lines         []line
}

type tick struct {
	At    float64
	Label string
}

type line struct {
	style
	Label, Points string
	LegendAt      int
}

// plot draws Jobs resumed over time, as SVG.
func plot(r *results) ([]byte, error) {
	var panels []panel
	for _, kind := range []struct {
		title string
		curve func(sample) curve
	}{
		{"A burst of %d Jobs is created", func(s sample) curve { return s.Burst }},
		{"A backlog of %d Jobs is released", func(s sample) curve { return s.Backlog }},
	} {
		if p := newPanel(r, kind.curve); len(p.Lines) > 0 {
			p.Title, p.Left = fmt.Sprintf(kind.title, r.Jobs), panelWidth*len(panels)
			panels = append(panels, p)
		}
	}
	if len(panels) == 0 {
		return nil, errors.New("the results have nothing to plot; measure the scenario burst or backlog")
	}
	var svg bytes.Buffer
	err := plotTemplate.Execute(&svg, struct {
		Width  int
		Panels []panel
	}{panelWidth * len(panels), panels})
	return svg.Bytes(), err
}

func newPanel(r *results, of func(sample) curve) (p panel) {
	curves, longest := make([]curve, len(r.Contenders)), 0.01
	for i, c := range r.Contenders {
		curves[i] = medianCurve(c.Runs, of)
		longest = max(longest, curves[i].end())
	}
	var seconds, jobs float64
	p.Seconds, seconds = axis(longest, axesWidth)
	p.Jobs, jobs = axis(float64(r.Jobs), -axesHeight)
	for i, c := range r.Contenders {
		if len(curves[i]) == 0 {
			continue
		}
		var points strings.Builder
		fmt.Fprintf(&points, "0,0 %.1f,0", axesWidth*curves[i][0].Seconds/seconds)
		for _, at := range curves[i] {
			fmt.Fprintf(&points, " %.1f,%.1f", axesWidth*at.Seconds/seconds, -axesHeight*float64(at.Jobs)/jobs)
		}
		p.Lines = append(p.Lines, line{
			style: cmp.Or(styles[c.Name], styles[floorName]), Points: points.String(),
			Label: fmt.Sprintf("%s %.1f s", c.Name, curves[i].end()), LegendAt: 125 * len(p.Lines),
		})
	}
	return p
}

// medianCurve is the run that ended in the middle, or the slower of two such.
func medianCurve(runs []sample, of func(sample) curve) curve {
	if len(runs) == 0 {
		return nil
	}
	sorted := slices.SortedFunc(slices.Values(runs), func(a, b sample) int { return cmp.Compare(of(a).end(), of(b).end()) })
	return of(sorted[len(sorted)/2])
}

// axis returns round ticks from 0 to top, which is at least most.
func axis(most, length float64) (ticks []tick, top float64) {
	const mostSteps = 6
	unit := math.Pow(10, math.Floor(math.Log10(most/mostSteps)))
	step := 10 * unit
	for _, round := range []float64{5, 2, 1} {
		if most/(round*unit) <= mostSteps {
			step = round * unit
		}
	}
	steps := math.Ceil(most / step)
	for i := 0.0; i <= steps; i++ {
		ticks = append(ticks, tick{math.Round(length * i / steps), fmt.Sprintf("%.6g", i*step)})
	}
	return ticks, steps * step
}
