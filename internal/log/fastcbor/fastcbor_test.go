package fastcbor

import (
	"testing"

	"github.com/fxamacker/cbor/v2"
)

func TestLargeKeys(t *testing.T) {
	type wide struct {
		A int `cbor:"1,keyasint"`
		B int `cbor:"65,keyasint"`
		C int `cbor:"319,keyasint"`
	}
	want := wide{1, 2, 3}
	data, err := cbor.Marshal(want)
	if got, ok := For[wide]().Decode(data, nil); err != nil || !ok || got != want {
		t.Errorf("got %v, %v, %v", got, ok, err)
	}
	if _, ok := For[wide]().Decode([]byte("\xa2\x18\x41\x01\x18\x41\x02"), nil); ok {
		t.Error("took a key twice")
	}
	defer func() {
		if recover() == nil {
			t.Error("a key beyond the limit went unnoticed")
		}
	}()
	For[struct {
		A int `cbor:"320,keyasint"`
	}]()
}
