package observe

import (
	"maps"
	"math"
	"math/big"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
)

const billion = 1_000_000_000

// each maps a list, and gives nil for an empty one, as the log's decoder does.
func each[From, To any](items []From, convert func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func text[S ~string](s S) string { return string(s) }

// scaled returns q × 10^digits, as whole units and billionths above them.
func scaled(q resource.Quantity, digits int) (units int64, nanos int32) {
	if q.IsZero() {
		return 0, 0
	}
	// Exact arithmetic on 1e999999999 would not end. The margin is so wide that
	// the float's rounding cannot change a result.
	if rough := q.AsApproximateFloat64(); rough > 1e30 {
		return math.MaxInt64, 0
	} else if rough < -1e30 {
		return math.MinInt64, 0
	}
	if whole, ok := q.AsInt64(); ok && digits == 0 {
		return whole, 0
	}
	decimal := q.AsDec()
	n, shift := new(big.Int).Set(decimal.UnscaledBig()), int64(9+digits)-int64(decimal.Scale())
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(max(shift, -shift)), nil)
	if shift < 0 {
		n.Div(n, power)
	} else {
		n.Mul(n, power)
	}
	n, rest := n.DivMod(n, big.NewInt(billion), new(big.Int))
	switch {
	case n.IsInt64():
		return n.Int64(), int32(rest.Int64())
	case n.Sign() < 0:
		return math.MinInt64, 0
	}
	return math.MaxInt64, 0
}

func quantity(name corev1.ResourceName, q resource.Quantity) events.Quantity {
	digits := 0
	if name == corev1.ResourceCPU {
		digits = 3
	}
	units, nanos := scaled(q, digits)
	return events.Quantity{Resource: string(name), Value: units, Nanos: nanos}
}

// amount rounds up. A negative amount stays negative, so that it is reported.
func amount(name corev1.ResourceName, q resource.Quantity) int64 {
	exact := quantity(name, q)
	if exact.Nanos > 0 && exact.Value >= 0 && exact.Value < math.MaxInt64 {
		return exact.Value + 1
	}
	return exact.Value
}

func quantities(list corev1.ResourceList) []events.Quantity {
	return each(slices.Sorted(maps.Keys(list)), func(name corev1.ResourceName) events.Quantity { return quantity(name, list[name]) })
}

func labels(entries map[string]string) []events.Label {
	return each(slices.Sorted(maps.Keys(entries)), func(key string) events.Label { return events.Label{Key: key, Value: entries[key]} })
}

func selector(s *metav1.LabelSelector) *events.Selector {
	if s == nil {
		return nil
	}
	requirements := each(labels(s.MatchLabels), func(l events.Label) events.Requirement {
		return events.Requirement{Key: l.Key, Operator: "In", Values: []string{l.Value}}
	})
	for _, e := range s.MatchExpressions {
		requirements = append(requirements, events.Requirement{Key: e.Key, Operator: string(e.Operator), Values: each(e.Values, text)})
	}
	return &events.Selector{Requirements: requirements}
}

func toleration(t corev1.Toleration) events.Toleration {
	return events.Toleration{
		Key:      t.Key,
		Operator: string(t.Operator),
		Value:    t.Value,
		Effect:   string(t.Effect),
		Seconds:  t.TolerationSeconds,
	}
}
