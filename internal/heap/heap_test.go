package heap_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/docket-queue/docket/internal/heap"
)

func TestAHeapPopsInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for size := range 40 {
		h := heap.Of(random.Perm(size), cmp.Compare[int])
		for want := range size {
			if got := h.Pop(); got != want {
				t.Fatalf("of %d items, got %d, want %d", size, got, want)
			}
		}
	}
}

func TestAnIndexedHeapKnowsWhereEachItemIs(t *testing.T) {
	type item struct{ key, index int }
	order := func(a, b *item) int { return cmp.Compare(a.key, b.key) }
	h := heap.Indexed(order, func(it *item, index int) { it.index = index })
	random := rand.New(rand.NewPCG(1, 0))
	var all []*item
	for step := range 2000 {
		switch choice := random.IntN(5); {
		case choice < 2 || len(all) == 0:
			all = append(all, &item{key: random.IntN(100)})
			h.Push(all[len(all)-1])
		case choice == 2:
			i := random.IntN(len(all))
			if h.Remove(all[i].index) != all[i] {
				t.Fatalf("step %d removed another item", step)
			}
			all = slices.Delete(all, i, i+1)
		default:
			it := all[random.IntN(len(all))]
			it.key = random.IntN(100)
			h.Fix(it.index)
		}
		if h.Len() != len(all) {
			t.Fatalf("after step %d it has %d items, want %d", step, h.Len(), len(all))
		}
		for _, it := range all {
			lessBelow := slices.ContainsFunc(h.Children(it.index), func(child *item) bool { return child.key < it.key })
			if h.Items()[it.index] != it || lessBelow {
				t.Fatalf("after step %d the item %v is out of place", step, *it)
			}
		}
	}
}
