package events

// Digest is a checksum of the state that a cycle leaves, for followers to compare
// with their own. Of a large state it covers one of several Parts.
type Digest struct {
	Part  uint32 `cbor:"1,keyasint,omitzero" json:"part,omitzero"` // from 0
	Parts uint32 `cbor:"2,keyasint,omitzero" json:"parts,omitzero"`
	Sum   Hash   `cbor:"3,keyasint,omitzero" json:"sum,omitzero"`
}
