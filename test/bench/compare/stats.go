package main

import (
	"maps"
	"math"
	"slices"
	"time"
)

// median is 0 for no values.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// percentile is the least value that p percent of them do not exceed, or 0 for none.
func percentile(values []float64, p int) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[(p*len(values)+99)/100-1]
}

// curvePoints is enough for a smooth line, and keeps the JSON small.
const curvePoints = 100

// A curve says how many Jobs had reached a state by when.
type curve []point

type point struct {
	Seconds float64 `json:"seconds"`
	Jobs    int     `json:"jobs"`
}

// newCurve always keeps the first Job and the last.
func newCurve(began time.Time, times map[string]time.Time) (c curve) {
	sorted := slices.SortedFunc(maps.Values(times), time.Time.Compare)
	stride := (len(sorted) + curvePoints - 1) / curvePoints
	for i, at := range sorted {
		if jobs := i + 1; i == 0 || jobs%stride == 0 || jobs == len(sorted) {
			c = append(c, point{math.Round(at.Sub(began).Seconds()*1e4) / 1e4, jobs})
		}
	}
	return c
}

func (c curve) end() float64 {
	if len(c) == 0 {
		return 0
	}
	return c[len(c)-1].Seconds
}

// plus is the curve if each Job took both steps in turn. Both are of the same number of Jobs.
func (c curve) plus(next curve) curve {
	sum := slices.Clone(c)
	for i := range sum {
		sum[i].Seconds += next[i].Seconds
	}
	return sum
}
