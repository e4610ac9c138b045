// Package heap is a binary heap of any type. Unlike container/heap it boxes
// nothing, which matters in the scheduler's inner loops.
package heap

// Heap keeps its least item on top, at index 0. Where the order ties, the result
// depends on how the items came, so a heap that decides anything needs a total order.
//
// The zero value is empty and has no order: it can be read, but not added to.
type Heap[T any] struct {
	items []T
	order func(a, b T) int
	moved func(item T, index int)
}

// Of makes a heap of items, which may be nil, and keeps the slice.
func Of[T any](items []T, order func(a, b T) int) Heap[T] {
	h := Heap[T]{items: items, order: order}
	h.Rebuild()
	return h
}

// Indexed returns an empty heap that calls moved whenever an item gets a new
// index, so that the caller can Fix or Remove any item.
func Indexed[T any](order func(a, b T) int, moved func(item T, index int)) Heap[T] {
	return Heap[T]{order: order, moved: moved}
}

// Len is the number of items.
func (h *Heap[T]) Len() int { return len(h.items) }

// Top returns the least item.
func (h *Heap[T]) Top() T { return h.items[0] }

// Items returns the heap's own slice. After changing an item's order, call Fix.
func (h *Heap[T]) Items() []T { return h.items }

// Children returns the items, two at most, that are directly below an index.
func (h *Heap[T]) Children(index int) []T {
	return h.items[min(2*index+1, len(h.items)):min(2*index+3, len(h.items))]
}

// Push adds an item.
func (h *Heap[T]) Push(item T) {
	h.items = append(h.items, item)
	h.put(item, h.rise(item, len(h.items)-1))
}

// Pop removes and returns the least item.
func (h *Heap[T]) Pop() T { return h.Remove(0) }

// Remove removes and returns the item at an index.
func (h *Heap[T]) Remove(index int) T {
	removed, last := h.items[index], len(h.items)-1
	h.items[index] = h.items[last]
	clear(h.items[last:]) // so that what it refers to can be freed
	h.items = h.items[:last]
	if index < last {
		h.Fix(index)
	}
	return removed
}

// Fix restores the order after the item at an index has changed.
func (h *Heap[T]) Fix(index int) {
	item := h.items[index]
	to := h.sink(item, index)
	if to == index {
		to = h.rise(item, index)
	}
	h.put(item, to)
}

// Rebuild restores the order after any items have changed.
func (h *Heap[T]) Rebuild() {
	for i := len(h.items)/2 - 1; i >= 0; i-- {
		item := h.items[i]
		h.put(item, h.sink(item, i))
	}
}

func (h *Heap[T]) put(item T, index int) {
	h.items[index] = item
	if h.moved != nil {
		h.moved(item, index)
	}
}

// rise moves the greater items above an index down, and returns the index that this frees for item.
func (h *Heap[T]) rise(item T, index int) int {
	for index > 0 {
		parent := (index - 1) / 2
		if h.order(item, h.items[parent]) >= 0 {
			break
		}
		h.put(h.items[parent], index)
		index = parent
	}
	return index
}

// sink moves the lesser items below an index up, and returns the index that this frees for item.
func (h *Heap[T]) sink(item T, index int) int {
	for child := 2*index + 1; child < len(h.items); child = 2*index + 1 {
		if child+1 < len(h.items) && h.order(h.items[child+1], h.items[child]) < 0 {
			child++
		}
		if h.order(h.items[child], item) >= 0 {
			break
		}
		h.put(h.items[child], index)
		index = child
	}
	return index
}
