package config

import (
	"crypto/tls"
	"fmt"
	"math"
	"slices"
	"strings"
)

// TLSOptions holds the values for the fields of a tls.Config with the same
// names. An empty list stands for Go's defaults.
type TLSOptions struct {
	MinVersion       uint16
	CipherSuites     []uint16
	CurvePreferences []tls.CurveID
}

// TLSOptions returns the tls section as IDs.
func (c *Configuration) TLSOptions() TLSOptions {
	options := TLSOptions{MinVersion: tls.VersionTLS12}
	if c.TLS.MinVersion == "VersionTLS13" {
		options.MinVersion = tls.VersionTLS13
	}
	for _, name := range c.TLS.CipherSuites {
		options.CipherSuites = append(options.CipherSuites, cipherSuite(name))
	}
	for _, id := range c.TLS.CurvePreferences {
		options.CurvePreferences = append(options.CurvePreferences, tls.CurveID(id))
	}
	return options
}

// cipherSuite returns the ID of a suite, or 0 for an unknown name.
func cipherSuite(name string) uint16 {
	// Kubernetes also takes Go's former names for the ChaCha20 suites.
	if strings.HasSuffix(name, "_CHACHA20_POLY1305") {
		name += "_SHA256"
	}
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		if suite.Name == name {
			return suite.ID
		}
	}
	return 0
}

func (t TLS) validate(p *problems) {
	if t.MinVersion != "" {
		choice(p, "tls.minVersion", t.MinVersion, "VersionTLS12", "VersionTLS13")
	}
	if t.MinVersion == "VersionTLS13" && len(t.CipherSuites) > 0 {
		p.add("tls.cipherSuites", "TLS 1.3 has fixed cipher suites; remove the list or lower minVersion")
	}
	for i, name := range t.CipherSuites {
		if cipherSuite(name) == 0 {
			p.add(fmt.Sprintf("tls.cipherSuites[%d]", i),
				"found %q; use an IANA name, such as TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", name)
		}
	}
	for i, id := range t.CurvePreferences {
		// String falls back to "CurveID(n)" for a curve that Go lacks.
		if id < 0 || id > math.MaxUint16 || strings.HasPrefix(tls.CurveID(id).String(), "CurveID(") {
			p.add(fmt.Sprintf("tls.curvePreferences[%d]", i),
				"found %d; use an IANA group number, such as 23 (P-256), 24 (P-384) or 29 (X25519)", id)
		}
	}
}

// MetricsAddress returns metrics.bindAddress if the file itself sets it. The
// default is left out, so that no port opens unasked.
func (c *Configuration) MetricsAddress() string {
	if !c.written["metrics.bindAddress"] {
		return ""
	}
	return c.Metrics.BindAddress
}
