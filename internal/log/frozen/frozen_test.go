package frozen

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"testing"
)

func TestTheListNeverChanges(t *testing.T) {
	if sum := fmt.Sprintf("%.8x", sha256.Sum256([]byte(fieldsText))); sum != "17943244f21645bb" {
		t.Errorf("fields.txt has the sum %s; leave it as it was released, and add a version of the hashes", sum)
	}
}

type probe struct {
	Path  string `json:",omitempty"`
	Later int    `json:",omitempty"`
}

type container struct {
	Name  string   `json:",omitempty"`
	Probe *probe   `json:",omitempty"`
	Later []string `json:",omitempty"`
}

func TestLaterFieldsAreLeftOutOfACopy(t *testing.T) {
	type hashed struct{ Containers []container }
	value := func() hashed {
		return hashed{[]container{{Name: "a", Probe: &probe{"/", 1}, Later: []string{"x"}}, {}}}
	}
	form := Form[hashed]{parse("frozen.probe Path\nfrozen.container Name Probe\n").prunerOf(reflect.TypeFor[hashed]())}
	given := value()
	if got, want := string(form.JSON(given)), `{"Containers":[{"Name":"a","Probe":{"Path":"/"}},{}]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !reflect.DeepEqual(given, value()) {
		t.Errorf("the caller's value is now %+v", given)
	}
}
