package ledger

import (
	"fmt"
	"math"

	"github.com/docket-queue/docket/events"
)

// Real returns a quantity as a number of the log's units.
//
// Here and wherever decisions depend on floats, each product is converted
// before it is added to. That forbids a fused multiply-add, which rounds
// differently and which only some processors have.
func Real(q events.Quantity) float64 { return float64(q.Value) + float64(float64(q.Nanos)/1e9) }

func (s *State) sample(d *events.Sample) error {
	o := s.Objects[d.LocalQueue]
	if o == nil || o.Kind != events.KindLocalQueue {
		return fmt.Errorf("there is no LocalQueue with UID %q to sample", d.LocalQueue)
	}
	o.Past = events.PastUsage{Consumed: d.Consumed, At: s.Now}
	s.markObject(o)
	s.weigh(s.LocalQueues[QueueKey{o.Namespace, o.Name}])
	return nil
}

// weigh derives a LocalQueue's Usage.
func (s *State) weigh(lq *LocalQueue) {
	before := lq.Usage
	lq.Usage = 0
	if decay := s.Config.UsageDecay; decay != nil && lq.Object != nil && lq.Object.LocalQueue != nil {
		lq.Usage = weighed(lq.Object.Past.Consumed, decay.Weights, lq.Object.LocalQueue.Weight)
	}
	if lq.Usage != before && lq.ClusterQueue.Spec.ByUsage {
		s.markQueue(lq.ClusterQueue)
	}
}

func weighed(consumed []events.Quantity, weights []events.ResourceWeight, queue events.Weight) float64 {
	if queue <= 0 {
		return math.Inf(1)
	}
	var sum float64
	for _, q := range consumed {
		amount := Real(q)
		if q.Resource == "cpu" {
			amount = float64(amount / 1000)
		}
		for _, w := range weights {
			if w.Resource == q.Resource {
				amount = float64(amount * w.Weight)
			}
		}
		sum += amount
	}
	return sum / float64(float64(queue)/1e9)
}

// ByUsage reports whether past usage orders a ClusterQueue's LocalQueues.
func (s *State) ByUsage(cq *ClusterQueue) bool { return cq.Spec.ByUsage && s.Config.UsageDecay != nil }
