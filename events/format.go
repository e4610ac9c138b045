package events

import (
	"fmt"
	"reflect"
	"strconv"
	"sync"
)

// Format is a record's first byte. The highest among a log's records is its
// level. Writers keep to the level, so that an earlier release can still read the
// log, until an operator raises it or a record cannot be written without a later field.
//
// A field that format 1 lacks has a tag such as since:"2". A constant that it
// lacks is in laterValues.
type Format uint8

// The formats.
const (
	Format1 Format = 1
	Format2 Format = 2
	// NewestFormat is the level of a new log.
	NewestFormat = Format2
)

// laterValues has the typed string constants that format 1 lacks, such as a new
// Cause. An earlier release would accept one and misread it.
var laterValues = map[any]Format{
	KindClaimTemplate:         Format2,
	KindDeviceClass:           Format2,
	KindQueuePolicy:           Format2,
	KindReservation:           Format2,
	WaitDevices:               Format2,
	WaitPreemptionGate:        Format2,
	BadClusterProfile:         Format2,
	BadRestConfig:             Format2,
	AdaptersDisabled:          Format2,
	WaitCannotGrow:            Format2,
	WaitQueueAside:            Format2,
	EvictedPodDefaultsChanged: Format2,
	EvictedJobChanged:         Format2,
	RejectedElasticLevel:      Format2,
	NodesRecovered:            Format2,
	WaitOverRatio:             Format2,
	RejectedKeptAhead:         Format2,
	RejectedBooked:            Format2,
	RejectedNodesBooked:       Format2,
	EvictedGapMissed:          Format2,
	EvictedAdmissionRemoved:   Format2,
	ForReservation:            Format2,
	Scavenging:                Format2,
	WaitBudget:                Format2,
	EvictedBudgetSpent:        Format2,
	RejectedForPreemptor:      Format2,
	RejectedReserved:          Format2,
	RejectedReservedLater:     Format2,
	RejectedUntilReserved:     Format2,
	WaitKueueAdmits:           Format2,
	WaitKueuePreempts:         Format2,
	WaitKueueReleases:         Format2,
	WaitUserAtCap:             Format2,
	WaitOverUserCap:           Format2,
}

// FormatOf returns a record's format, or 0 if it is empty.
func FormatOf(record []byte) Format {
	if len(record) == 0 {
		return 0
	}
	return Format(record[0])
}

// Readable returns an error that wraps ErrNewerFormat if this release cannot read the format.
func (f Format) Readable() error {
	if f > NewestFormat {
		return fmt.Errorf("it has format %d and this program reads up to %d: %w", f, NewestFormat, ErrNewerFormat)
	}
	return nil
}

// Needs returns the lowest format that holds the fact.
func (f *Fact) Needs() Format { return factGauge().of(reflect.ValueOf(f).Elem()) }

// Needs returns the cycle's Format, or the lowest that holds the cycle if that is higher.
func (c *Cycle) Needs() Format {
	if c.Format >= NewestFormat {
		return c.Format
	}
	return max(c.Format, cycleGauge().of(reflect.ValueOf(c).Elem()))
}

var (
	factGauge  = sync.OnceValue(func() gauge { return gaugeOf(reflect.TypeFor[Fact](), laterValues) })
	cycleGauge = sync.OnceValue(func() gauge { return gaugeOf(reflect.TypeFor[Cycle](), laterValues) })
)

// A gauge finds the format that a value needs. It is nil for a type that format 1
// always holds, so only the few paths to later fields are ever walked.
type gauge func(reflect.Value) Format

func (g gauge) of(v reflect.Value) Format {
	if g == nil {
		return Format1
	}
	return g(v)
}

func gaugeOf(t reflect.Type, values map[any]Format) gauge {
	switch t.Kind() {
	case reflect.Struct:
		return structGauge(t, values)
	case reflect.String:
		return textGauge(t, values)
	case reflect.Pointer, reflect.Slice:
		inner := gaugeOf(t.Elem(), values)
		if inner == nil {
			return nil
		}
		return func(v reflect.Value) Format {
			if v.IsNil() {
				return Format1
			}
			if v.Kind() == reflect.Pointer {
				return inner(v.Elem())
			}
			needs := Format1
			for i := range v.Len() {
				needs = max(needs, inner(v.Index(i)))
			}
			return needs
		}
	}
	return nil
}

func textGauge(t reflect.Type, values map[any]Format) gauge {
	texts := map[string]Format{}
	for value, since := range values {
		if reflect.TypeOf(value) == t {
			texts[reflect.ValueOf(value).String()] = since
		}
	}
	if len(texts) == 0 {
		return nil
	}
	return func(v reflect.Value) Format { return max(Format1, texts[v.String()]) }
}

// since returns the first format that has a field.
func since(f reflect.StructField) Format {
	if tag := f.Tag.Get("since"); tag != "" {
		return Format(must(strconv.ParseUint(tag, 10, 8)))
	}
	return Format1
}

func structGauge(t reflect.Type, values map[any]Format) gauge {
	type field struct {
		index int
		since Format
		inner gauge
	}
	var fields []field
	for f := range t.Fields() {
		inner := gaugeOf(f.Type, values)
		if since(f) > Format1 || inner != nil {
			fields = append(fields, field{f.Index[0], since(f), inner})
		}
	}
	if fields == nil {
		return nil
	}
	return func(v reflect.Value) Format {
		needs := Format1
		for _, f := range fields {
			if value := v.Field(f.index); !value.IsZero() { // as the encoder's omitzero
				needs = max(needs, f.since, f.inner.of(value))
			}
		}
		return needs
	}
}
