package certs

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"slices"
	"time"
)

const (
	// overlap is how long a new CA is in the bundle before its certificate is
	// served. API servers need milliseconds; the rest allows for a replica
	// that cannot reach them for a while.
	overlap = time.Hour
	// maxCAs bounds the bundle, which every webhook and five CRDs repeat. The
	// oldest go first, and no replica serves those any more.
	maxCAs = 4
)

// keyring is the content of the Secret, all PEM. Renewal takes two steps, so
// that the API server trusts a certificate before any replica serves it: first
// next is made and its CA joins the bundle, later next becomes current.
type keyring struct {
	bundle            []byte
	cert, key         []byte
	nextCert, nextKey []byte
}

// advance returns the keyring that should be stored at the given time, and
// why it differs from k. The reason is empty if it doesn't.
func (k keyring) advance(hosts []string, now time.Time) (keyring, string, error) {
	current, currentErr := k.verify(k.cert, k.key, hosts, now)
	next, nextErr := k.verify(k.nextCert, k.nextKey, hosts, now)
	switch {
	case nextErr == nil && (currentErr != nil || now.After(next.NotBefore.Add(clockSkew+overlap))):
		return keyring{bundle: k.bundle, cert: k.nextCert, key: k.nextKey}, "switched to the renewed certificate", nil
	case currentErr != nil:
		reason := "replaced an unusable certificate: " + currentErr.Error()
		if len(k.cert) == 0 {
			reason = "made a certificate"
		}
		fresh, err := issue(k.hostsWith(hosts), now)
		return keyring{bundle: k.bundleWith(fresh.ca, now), cert: fresh.cert, key: fresh.key}, reason, err
	case nextErr != nil && dueForRenewal(current, now):
		fresh, err := issue(k.hostsWith(hosts), now)
		k.bundle, k.nextCert, k.nextKey = k.bundleWith(fresh.ca, now), fresh.cert, fresh.key
		return k, "began to renew the certificate", err
	}
	return k, "", nil
}

// dueForRenewal reports whether the last third of a certificate's life has begun.
func dueForRenewal(cert *x509.Certificate, now time.Time) bool {
	return cert.NotAfter.Sub(now) < cert.NotAfter.Sub(cert.NotBefore)/3
}

// verify checks a pair as the API server would.
func (k keyring) verify(cert, key []byte, hosts []string, now time.Time) (*x509.Certificate, error) {
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(k.bundle)
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, CurrentTime: now})
	for _, host := range hosts {
		err = cmp.Or(err, pair.Leaf.VerifyHostname(host))
	}
	return pair.Leaf, err
}

// hostsWith keeps the names already covered. Otherwise two replicas with
// different names would replace each other's certificate for ever.
func (k keyring) hostsWith(wanted []string) []string {
	hosts := slices.Clone(wanted)
	if certs := parseCertificates(k.cert); len(certs) > 0 {
		hosts = append(hosts, certs[0].DNSNames...)
		for _, ip := range certs[0].IPAddresses {
			hosts = append(hosts, ip.String())
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// bundleWith keeps unexpired CAs, whose certificates other replicas may still serve.
func (k keyring) bundleWith(ca []byte, now time.Time) []byte {
	kept := slices.DeleteFunc(parseCertificates(k.bundle), func(old *x509.Certificate) bool {
		return now.After(old.NotAfter)
	})
	var bundle []byte
	for _, old := range kept[max(0, len(kept)-(maxCAs-1)):] {
		bundle = append(bundle, encodeCertificate(old.Raw)...)
	}
	return append(bundle, ca...)
}
