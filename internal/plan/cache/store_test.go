package cache

import (
	"reflect"
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/observe"
)

func numbered(i, version int) *Object {
	name := strconv.Itoa(i)
	return NewObject(observe.Seen{Kind: events.KindWorkload, Object: &v1beta2.Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: "lab", Name: name, UID: types.UID(name), ResourceVersion: strconv.Itoa(version)},
		Spec:       v1beta2.WorkloadSpec{QueueName: "queue-" + strconv.Itoa(version)},
	}})
}

func TestPackedObjectsAreStillTheCaches(t *testing.T) {
	const n, gone, unreadable = 3 * maxUnpacked, 1, 2
	c := New()
	for i := 1; i <= n; i++ {
		live := numbered(i, i)
		live.Unreadable = i == unreadable
		c.Watched(live, false)
		if i == gone {
			c.Gone(live.Ref(), live.UID())
		}
	}
	if c.objects.find(numbered(3, 3).Ref()).live != nil {
		t.Fatal("an old object is not packed")
	}
	if c.Get(numbered(gone, 0).Ref()) != nil || !c.Get(numbered(unreadable, 0).Ref()).Unreadable {
		t.Error("packing forgot that an object is gone, or unreadable")
	}
	if c.Watched(numbered(3, 2), false) {
		t.Error("a version before a packed object's is news")
	}
	c.Read(numbered(4, n+1))
	for i := 3; i <= n; i++ {
		want := numbered(i, i)
		if i == 4 {
			want = numbered(i, n+1)
		}
		if got := c.Get(want.Ref()); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, not %+v", got.Object, want.Object)
		}
	}
	concerned := c.Listed(events.KindWorkload, []*Object{numbered(3, 3)}, strconv.Itoa(n))
	if len(concerned) != n-1 || c.Get(numbered(5, 0).Ref()) != nil || c.Get(numbered(4, 0).Ref()) == nil {
		t.Errorf("a list should concern and replace all %d but the one that is newer, and concerns %d", n, len(concerned))
	}
}
