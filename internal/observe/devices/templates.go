package devices

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/observe"
)

// templates holds the ResourceClaimTemplates. Those that ask for the same share one evaluation,
// so that each job may have its own at little cost.
type templates struct {
	byUID       map[events.UID]*template
	evaluations map[requestsKey]*evaluation
	touched     map[events.UID]bool
	// dropped counts the evaluations that have gone since all were last made.
	dropped int
}

type requestsKey [sha256.Size]byte

type template struct {
	metav1.ObjectMeta
	key requestsKey
}

type evaluation struct {
	requests []resourcev1.DeviceRequest
	users    map[events.UID]bool
	oldest   *template             // of those that it has had
	fact     *events.ClaimTemplate // nil until it is made
}

func newTemplates() templates {
	return templates{byUID: map[events.UID]*template{}, evaluations: map[requestsKey]*evaluation{}, touched: map[events.UID]bool{}}
}

func byAge(a, b *template) int {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.UID, b.UID))
}

func (ts *templates) set(o *resourcev1.ResourceClaimTemplate, deleted bool) {
	uid := events.UID(o.UID)
	ts.touched[uid] = true
	ts.remove(uid)
	if deleted {
		return
	}
	requests := o.Spec.Spec.Devices.Requests
	data, _ := json.Marshal(requests) // API types always encode
	t := &template{identity(o), sha256.Sum256(data)}
	e := ts.evaluations[t.key]
	if e == nil {
		e = &evaluation{requests: requests, users: map[events.UID]bool{}, oldest: t}
	} else if byAge(t, e.oldest) < 0 {
		e.oldest = t
	}
	ts.byUID[uid], ts.evaluations[t.key], e.users[uid] = t, e, true
}

func (ts *templates) remove(uid events.UID) {
	t := ts.byUID[uid]
	if t == nil {
		return
	}
	delete(ts.byUID, uid)
	delete(ts.evaluations[t.key].users, uid)
	if len(ts.evaluations[t.key].users) == 0 {
		delete(ts.evaluations, t.key)
		ts.dropped++
	}
}

// overgrown reports whether so many have come and gone that it is time for a refresh.
func (ts *templates) overgrown() bool { return ts.dropped > len(ts.evaluations)+maxCounted }

// evaluateAll follows a refresh. The oldest go first, as only so many selections are counted.
func (ts *templates) evaluateAll(x *index) {
	ts.dropped = 0
	for _, e := range slices.SortedFunc(maps.Values(ts.evaluations), func(a, b *evaluation) int { return byAge(a.oldest, b.oldest) }) {
		if fact := x.evaluate(e.requests); !reflect.DeepEqual(fact, e.fact) {
			e.fact = fact
			maps.Copy(ts.touched, e.users)
		}
	}
}

// take returns the templates that may have changed, or all, the oldest first. touched also has those that are gone.
func (ts *templates) take(x *index, all bool) (items []observe.Seen, touched map[events.UID]bool) {
	touched, ts.touched = ts.touched, map[events.UID]bool{}
	if all {
		for uid := range ts.byUID {
			touched[uid] = true
		}
	}
	var found []*template
	for uid := range touched {
		if t := ts.byUID[uid]; t != nil {
			found = append(found, t)
		}
	}
	slices.SortFunc(found, byAge)
	for _, t := range found {
		e := ts.evaluations[t.key]
		if e.fact == nil {
			e.fact = x.evaluate(e.requests)
		}
		evaluated := &observe.Evaluated{ObjectMeta: t.ObjectMeta, Template: e.fact}
		items = append(items, observe.Seen{Kind: events.KindClaimTemplate, Object: evaluated})
	}
	return items, touched
}
