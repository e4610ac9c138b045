package webhook

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

func TestOnlyThoseWithTheirShareAreRefused(t *testing.T) {
	for _, c := range []struct {
		limit   int
		waiting map[string]int
		refused string
	}{
		{20, map[string]int{"flood": 20}, "[flood]"},
		{20, map[string]int{"flood": 5000, "a": 9}, "[flood]"},
		{20, map[string]int{"flood": 25, "a": 10}, "[a flood]"},
		{20, map[string]int{"flood": 25, "other": 25, "a": 3}, "[flood other]"},
		{200_000, map[string]int{"flood": 150_000, "a": 49_999, "b": 1}, "[flood]"},
		{1, map[string]int{"flood": 1}, "[flood]"},
		{20, nil, "[new]"}, // a scheduler that does not count by namespace
	} {
		s := sharesOf(c.limit, c.waiting)
		names := append(slices.Sorted(maps.Keys(c.waiting)), "new")
		if got := fmt.Sprint(slices.DeleteFunc(names, func(name string) bool { return !s.refuses(name) })); got != c.refused {
			t.Errorf("%+v: refused %s", c, got)
		}
	}
}

func TestFloodsFromManyNamespacesStayWithinTheReserve(t *testing.T) {
	const limit = 10_000
	waiting, total := map[string]int{"first": limit}, limit
	for i := range 50 {
		name := fmt.Sprint(i)
		for !sharesOf(limit, waiting).refuses(name) {
			waiting[name]++
			total++
		}
		if i < 3 && waiting[name] == 0 {
			t.Errorf("%d floods left no room", i+1)
		}
	}
	if total > limit+limit/reserveParts {
		t.Errorf("%d wait", total)
	}
}
