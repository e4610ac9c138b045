// Package heap is a heap whose top alone is changed. Unlike container/heap it
// boxes nothing, which matters in the scheduler's inner loops.
package heap

// Heap keeps its least item on top. The order must be total, or decisions would
// depend on how the items were listed.
type Heap[T any] struct {
	items []T
	order func(a, b T) int
}

// Of makes a pile of items, and keeps the slice.
func Of[T any](items []T, order func(a, b T) int) Heap[T] {
	p := Heap[T]{items, order}
	p.Rebuild()
	return p
}

// Len is the number of items.
func (p *Heap[T]) Len() int { return len(p.items) }

// Top returns the least item.
func (p *Heap[T]) Top() T { return p.items[0] }

// Pop removes the top.
func (p *Heap[T]) Pop() {
	last := len(p.items) - 1
	p.items[0], p.items = p.items[last], p.items[:last]
	p.sink(0)
}

// Fix restores the order after the top has changed.
func (p *Heap[T]) Fix() { p.sink(0) }

// Rebuild restores the order after any items have changed.
func (p *Heap[T]) Rebuild() {
	for i := len(p.items)/2 - 1; i >= 0; i-- {
		p.sink(i)
	}
}

func (p *Heap[T]) sink(i int) {
	for child := 2*i + 1; child < len(p.items); i, child = child, 2*child+1 {
		if child+1 < len(p.items) && p.order(p.items[child+1], p.items[child]) < 0 {
			child++
		}
		if p.order(p.items[child], p.items[i]) >= 0 {
			return
		}
		p.items[i], p.items[child] = p.items[child], p.items[i]
	}
}
