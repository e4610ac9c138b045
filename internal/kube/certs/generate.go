// Package certs supplies the webhooks' serving certificate and the CA bundle
// that the API server needs to trust it.
//
// A Secret makes and renews them, and shares them among replicas; a Folder
// reads what something else provides. Neither starts a goroutine: the caller
// calls Refresh now and then, publishes the bundle, and only then serves the
// certificate.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

const (
	lifetime = 365 * 24 * time.Hour
	// clockSkew is how far the API server's clock may be behind ours.
	clockSkew = 24 * time.Hour
)

// Material is what a webhook server needs.
type Material struct {
	Serving tls.Certificate
	// CABundle is PEM. It is empty when someone else must publish the CA.
	CABundle []byte
}

// issued is a serving certificate with its key and CA, all PEM.
type issued struct{ ca, cert, key []byte }

func issue(hosts []string, now time.Time) (issued, error) {
	return sign(servingTemplate(hosts), now, lifetime)
}

// sign makes a CA for one certificate and forgets the CA's key, so that a
// reader of the Secret cannot sign for other names.
func sign(leaf *x509.Certificate, now time.Time, life time.Duration) (issued, error) {
	caKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return issued{}, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return issued{}, err
	}
	ca := &x509.Certificate{
		Subject:               pkix.Name{CommonName: leaf.Subject.CommonName + "-ca-" + rand.Text()[:8]},
		NotBefore:             now.Add(-clockSkew),
		NotAfter:              now.Add(life),
		KeyUsage:              x509.KeyUsageCertSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
	}
	caDER, err := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	if err != nil {
		return issued{}, err
	}
	leaf.NotBefore, leaf.NotAfter, leaf.KeyUsage = ca.NotBefore, ca.NotAfter, x509.KeyUsageDigitalSignature
	certDER, err := x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), caKey)
	if err != nil {
		return issued{}, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return issued{}, err
	}
	return issued{
		ca:   encodeCertificate(caDER),
		cert: encodeCertificate(certDER),
		key:  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}),
	}, nil
}

func servingTemplate(hosts []string) *x509.Certificate {
	cert := &x509.Certificate{
		Subject:     pkix.Name{CommonName: commonName},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			cert.IPAddresses = append(cert.IPAddresses, ip)
		} else {
			cert.DNSNames = append(cert.DNSNames, host)
		}
	}
	return cert
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

// parseCertificates skips whatever is damaged.
func parseCertificates(text []byte) []*x509.Certificate {
	var certs []*x509.Certificate
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if cert, err := x509.ParseCertificate(block.Bytes); err == nil {
			certs = append(certs, cert)
		}
	}
	return certs
}
