package install

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const markAnnotation = "docket-queue.github.io/installed"

// A mark says which replica last wrote a CRD or a webhook configuration. It tells
// damage, which every replica repairs, from what a replica with another release
// or configuration has installed. Of those, the one that started last prevails.
type mark struct {
	// Turn orders the replicas. It is the time of the start, or more if a clock was wrong.
	Turn int64 `json:"turn"`
	// Generation is the object's after that write. Any edit of the spec raises it.
	Generation  int64    `json:"generation"`
	Endpoint    string   `json:"endpoint"`
	APIServices []string `json:"apiServices,omitempty"`
}

func markOf(live metav1.Object) (m mark, intact bool) {
	if json.Unmarshal([]byte(live.GetAnnotations()[markAnnotation]), &m) != nil {
		return mark{}, false
	}
	return m, m.Generation == live.GetGeneration()
}

// put marks an object that is about to be written.
func (m mark) put(live metav1.Object, specChanged bool) {
	m.Generation = live.GetGeneration()
	if specChanged {
		m.Generation++
	}
	text, _ := json.Marshal(m) // it cannot fail
	annotations := live.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[markAnnotation] = string(text)
	live.SetAnnotations(annotations)
}

func (m mark) servesAs(other mark) bool {
	return m.Endpoint == other.Endpoint && slices.Equal(m.APIServices, other.APIServices)
}

// version is one spec of one object.
type version struct {
	uid        types.UID
	generation int64
}

func versionOf(o metav1.Object) version { return version{o.GetUID(), o.GetGeneration()} }

// marks is what an Installer remembers of the objects that it keeps, by their names.
type marks struct {
	mu   sync.Mutex
	turn int64
	// claiming is set while it overrules every other replica.
	claiming bool
	// accepted has the versions that need no repair. The API server may store
	// less than was sent, as an old one does, and that must not be sent for ever.
	accepted map[string]version
	// later has the marks of replicas that started after this one.
	later map[string]mark
}

func (ms *marks) claim() {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	ms.turn, ms.claiming = max(ms.turn, time.Now().UnixMilli()), true
	ms.accepted, ms.later = nil, nil
}

func (ms *marks) endClaim() {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	ms.claiming = false
}

func (ms *marks) accept(live metav1.Object) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if ms.accepted == nil {
		ms.accepted, ms.later = map[string]version{}, map[string]mark{}
	}
	ms.accepted[live.GetName()] = versionOf(live)
	delete(ms.later, live.GetName())
	if m, intact := markOf(live); intact && m.Turn > ms.turn {
		ms.later[live.GetName()] = m
	}
}

func (ms *marks) accepts(live metav1.Object) bool {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	accepted, found := ms.accepted[live.GetName()]
	return found && accepted == versionOf(live)
}

// turnFor returns this replica's turn, and whether it prevails over a mark.
func (ms *marks) turnFor(m mark, intact bool) (turn int64, prevails bool) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if ms.claiming {
		ms.turn = max(ms.turn, m.Turn+1)
	}
	return ms.turn, !intact || m.Turn <= ms.turn
}

// settle edits an object, and reports whether it must be written. Every replica
// may publish, since they agree on that part. Only one may set the rest.
func (in *Installer) settle(live metav1.Object, publish, set func() (changed bool)) bool {
	found, intact := markOf(live)
	turn, prevails := in.marks.turnFor(found, intact)
	published := publish()
	if !in.Owns || !prevails || in.marks.accepts(live) {
		if published && intact {
			found.put(live, true)
		}
		return published
	}
	own := mark{Turn: turn, Endpoint: in.Endpoint.String()}
	for _, a := range in.APIServices {
		own.APIServices = append(own.APIServices, a.Name())
	}
	repaired := set()
	if repaired {
		in.repaired.Store(true)
	}
	if !published && !repaired && found.servesAs(own) {
		return false
	}
	own.put(live, published || repaired)
	return true
}

// Elsewhere returns the endpoint of a later replica if the API server calls that
// instead of this one's, and else "". Call Apply if that replica has gone.
func (in *Installer) Elsewhere() string {
	in.marks.mu.Lock()
	defer in.marks.mu.Unlock()
	for _, m := range in.marks.later {
		if m.Endpoint != in.Endpoint.String() {
			return m.Endpoint
		}
	}
	return ""
}

// Yields reports whether a later replica serves an APIService elsewhere, or wants none.
func (in *Installer) Yields(a APIService) bool {
	in.marks.mu.Lock()
	defer in.marks.mu.Unlock()
	m, found := in.marks.later[ValidatingName]
	return found && (m.Endpoint != in.Endpoint.String() || !slices.Contains(m.APIServices, a.Name()))
}
