package totals

import (
	"github.com/docket-queue/docket/events"
)

// Renamer replaces texts, none of which is empty.
type Renamer struct {
	// Name is for those of namespaces, queues, cohorts, flavors, Workloads and users.
	Name     func(string) string
	Resource func(string) string
	// Label may be given one with no value.
	Label func(events.Label) events.Label
}

// Rename returns a stored Book under other names, and with none for its log.
func Rename(data []byte, r Renamer) ([]byte, error) {
	b, err := Decode(data)
	if err != nil {
		return nil, err
	}
	b.Log = ""
	for _, d := range b.days {
		r.day(d)
	}
	for i, v := range b.volumes {
		if v.Data == nil {
			continue
		}
		sealed, err := decodeDays(v.Data)
		if err != nil {
			return nil, err
		}
		for _, d := range sealed {
			r.day(d)
		}
		b.volumes[i].Data = encodeDays(sealed)
	}
	nodes, orphans := map[nodeName]openQuota{}, map[workloadName]*meter{}
	for name, q := range b.nodes {
		r.quota(&name, &q.nodeQuota)
		nodes[name] = q
	}
	for _, m := range b.meters {
		r.meter(m)
	}
	for _, m := range b.orphans {
		r.meter(m)
		orphans[workloadName{m.owner.namespace, m.name}] = m
	}
	b.nodes, b.orphans = nodes, orphans
	return b.Encode(), nil
}

func (r Renamer) names(texts ...*string) {
	for _, text := range texts {
		if *text != "" && *text != other {
			*text = r.Name(*text)
		}
	}
}

func (r Renamer) owner(o *owner) {
	r.names(&o.cohort, &o.clusterQueue, &o.namespace, &o.localQueue, &o.user)
	o.labels = o.withLabels(func(key, value string) (string, string) {
		if value == other {
			return r.Label(events.Label{Key: key}).Key, other
		}
		label := r.Label(events.Label{Key: key, Value: value})
		return label.Key, label.Value
	})
}

func (r Renamer) shape(s *shape) {
	amounts := s.amounts()
	for i := range amounts {
		r.names(&amounts[i].Flavor)
		if amounts[i].Resource != "" {
			amounts[i].Resource = r.Resource(amounts[i].Resource)
		}
	}
	*s = shapeOf(amounts...)
}

func (r Renamer) quota(name *nodeName, q *nodeQuota) {
	r.names(&name.name, &q.parent)
	r.shape(&q.nominal)
	r.shape(&q.lendingLimits)
}

func (r Renamer) day(d *day) {
	for i := range d.owners.items {
		r.owner(&d.owners.items[i])
	}
	for i := range d.shapes.items {
		r.shape(&d.shapes.items[i])
	}
	for i := range d.quotas {
		r.quota(&d.quotas[i].nodeName, &d.quotas[i].nodeQuota)
	}
}

func (r Renamer) meter(m *meter) {
	r.names(&m.name)
	r.owner(&m.owner)
	r.shape(&m.shape)
	r.shape(&m.runShape)
	held := shapeOf(m.lastHeld...)
	r.shape(&held)
	m.lastHeld = held.amounts()
	for i := range m.pieces {
		r.shape(&m.pieces[i].shape)
	}
}
