package anonymize

import (
	"errors"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query/totals"
)

// totals replaces the names in the totals that an exported snapshot carries.
func (m *mapper) totals(data []byte) []byte {
	renamed, err := totals.Rename(data, totals.Renamer{
		Name: m.name, Resource: m.resource,
		Label: func(label events.Label) events.Label {
			m.walk(&label)
			return label
		},
	})
	m.err = errors.Join(m.err, err)
	return renamed
}
