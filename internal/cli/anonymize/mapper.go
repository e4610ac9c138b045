package anonymize

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/ledger"
)

// A mapper collects a log's words until it is sealed, and then replaces them.
// What its methods return before that means nothing.
type mapper struct {
	sealed bool
	err    error
	visits map[reflect.Type]visit

	names, uids, podSets, resources, keys, reasons *ordered
	// Each of these maps a word to its pseudonym.
	numbers, texts, kinds map[string]string

	// The names of ProvisioningRequests are made of these.
	workloads map[events.UID]string
	checks    map[string]bool

	// The values of a Topology's levels are ordered, so they are treated as names.
	// levels has those keys, and once sealed their pseudonyms.
	levels map[string]bool
	labels map[events.Label]bool

	ownLog string
	newLog uuid.UUID
	secret cipher.Block
}

func newMapper() *mapper {
	m := &mapper{
		visits: map[reflect.Type]visit{},
		names:  newOrdered(), uids: newOrdered(), keys: newOrdered(), podSets: newOrdered(v1beta2.DefaultPodSetName),
		resources: newOrdered(specialResources...), reasons: newOrdered(knownReasons...),
		numbers: map[string]string{}, texts: map[string]string{}, kinds: map[string]string{},
		workloads: map[events.UID]string{}, checks: map[string]bool{}, newLog: uuid.New(),
		levels: map[string]bool{}, labels: map[events.Label]bool{},
	}
	m.level(events.HostnameLabel)
	m.level(events.NodeNameField)
	m.resources.stem(hugePages)
	m.reasons.stem(string(events.EvictedDeactivated))
	secret := make([]byte, 32)
	_, _ = rand.Read(secret)            // it never fails
	m.secret, _ = aes.NewCipher(secret) // the size is valid
	return m
}

func (m *mapper) seal() error {
	m.sealed = true
	m.rankNumbers()
	for l := range m.labels {
		if m.levels[l.Key] {
			m.name(l.Value)
		}
	}
	err := errors.Join(m.names.seal(), m.uids.seal(), m.podSets.seal(), m.resources.seal(), m.keys.seal(), m.reasons.seal())
	renamed := map[string]bool{}
	for key := range m.levels {
		renamed[m.key(key)] = true
	}
	m.levels = renamed
	return err
}

// hash keeps equal hashes equal, but none can be matched with a guessed template.
func (m *mapper) hash(h events.Hash) events.Hash {
	if m.sealed && h != (events.Hash{}) {
		m.secret.Encrypt(h[:], h[:])
	}
	return h
}

func (m *mapper) name(text string) string { return m.names.get(text) }

func (m *mapper) resource(text string) string {
	if slices.Contains(knownResources, text) {
		m.resources.keep(text)
	}
	return m.resources.get(text)
}

func (m *mapper) key(text string) string {
	if slices.Contains(knownKeys, text) {
		m.keys.keep(text)
	}
	return m.keys.get(text)
}

func (m *mapper) level(text string) string {
	if !m.sealed {
		m.levels[text] = true
	}
	return m.key(text)
}

// labelValue is given the key's pseudonym once there is one.
func (m *mapper) labelValue(key, text string) string {
	if !m.sealed {
		m.labels[events.Label{Key: key, Value: text}] = true
	} else if m.levels[key] {
		return m.name(text)
	}
	return m.value(text)
}

// path replaces the values of levels, joined by "/".
func (m *mapper) path(text string) string {
	values := strings.Split(text, "/")
	for i, value := range values {
		if value != "" {
			values[i] = m.name(value)
		}
	}
	return strings.Join(values, "/")
}

// quota replaces flavor/resource.
func (m *mapper) quota(text string) string {
	flavor, resource, _ := strings.Cut(text, "/")
	return m.name(flavor) + "/" + m.resource(resource)
}

func (m *mapper) reason(text string) string {
	if reason, cause, joined := strings.Cut(text, "DueTo"); joined {
		return m.reasons.get(reason) + "DueTo" + m.reasons.get(cause)
	}
	return m.reasons.get(text)
}

func (m *mapper) opaque(text string) string {
	if slices.Contains(knownWords, text) {
		return text
	}
	return m.numbered(text)
}

func (m *mapper) numbered(text string) string {
	if m.texts[text] == "" {
		m.texts[text] = "X" + strconv.Itoa(len(m.texts)+1)
	}
	return m.texts[text]
}

func (m *mapper) logID(text string) string {
	if readopted.MatchString(text) {
		return text // verify makes it again, from the time and the cycle
	}
	if text == m.ownLog {
		return m.newLog.String()
	}
	return m.numbered(text)
}

// value keeps a number a number, for Gt and Lt. It gives a name that name's
// pseudonym, so that a namespace's label still names it.
func (m *mapper) value(text string) string {
	if isNumber(text) {
		m.numbers[text] = cmp.Or(m.numbers[text], text)
		return m.numbers[text]
	}
	if name := m.names.names[text]; name != "" && 'a' <= name[0] && name[0] <= 'z' {
		return name
	}
	return m.numbered(text)
}

func isNumber(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil
}

// rankNumbers replaces each number by its rank. Two spellings of one number
// stay two spellings.
func (m *mapper) rankNumbers() {
	spellings := map[int64][]string{}
	for text := range m.numbers {
		n, _ := strconv.ParseInt(text, 10, 64) // isNumber
		spellings[n] = append(spellings[n], text)
	}
	for rank, n := range slices.Sorted(maps.Keys(spellings)) {
		for zeros, text := range spellings[n] {
			m.numbers[text] = strings.Repeat("0", zeros) + strconv.Itoa(rank+1)
		}
	}
}

// kind keeps the length, and the form Kind.group.
func (m *mapper) kind(text string) string {
	if slices.Contains(knownKinds, events.Kind(text)) {
		return text
	}
	if m.kinds[text] == "" {
		name := "K" + strconv.Itoa(len(m.kinds)+1) + "."
		m.kinds[text] = name + strings.Repeat("x", max(len(text)-len(name), 1))
	}
	return m.kinds[text]
}

// externalKind replaces Kind.version.group.
func (m *mapper) externalKind(text string) string {
	parts := strings.SplitN(text, ".", 3)
	if len(parts) < 3 {
		return m.numbered(text)
	}
	return strings.Replace(m.kind(parts[0]+"."+parts[2]), ".", ".v1.", 1)
}

// description keeps only the kind, as no decision reads the rest.
func (m *mapper) description(text string) string {
	var d config.KindDescription
	_ = json.Unmarshal([]byte(text), &d) // one that cannot be read describes no kind
	kind := schema.ParseGroupKind(m.kind(d.GVK().GroupKind().String()))
	return fmt.Sprintf(`{"apiVersion":%q,"kind":%q}`, kind.Group+"/v1", kind.Kind)
}

// maxAttempts bounds the search for the attempt of a name that was cut short.
const maxAttempts = 100

// requestName returns the name that the ledger will derive for a ProvisioningRequest.
func (m *mapper) requestName(text string, owner events.UID) string {
	workload, known := m.workloads[owner]
	if !known {
		return m.name(text)
	}
	derive := func(workload, check string, attempt int) string {
		w := ledger.Workload{
			Name:   workload,
			Status: &ledger.WorkloadStatus{Retried: []events.AdmissionCheckState{{Check: check, Retries: int32(attempt - 1)}}},
		}
		return w.RequestName(check)
	}
	written, _ := strconv.Atoi(text[strings.LastIndex(text, "-")+1:]) // 0 if it is no number
	for check := range m.checks {
		for attempt := range maxAttempts {
			attempt = cmp.Or(attempt, written)
			if derive(workload, check, attempt) == text {
				return derive(m.name(workload), m.name(check), attempt)
			}
			if ledger.Shortened(text+"-") == text+"-" {
				break // it is too short to have been cut
			}
		}
	}
	return m.name(text)
}

var readopted = regexp.MustCompile("^" + events.ReadoptedPrefix + `\d+-\d+$`)
