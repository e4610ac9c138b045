package certs

import (
	"crypto/x509"
	"time"
)

// Peer makes a certificate for servers that also call each other, with its key and an
// authority of its own. All are PEM, and last ten years, since nothing renews them.
func Peer(name string, hosts ...string) (authority, cert, key []byte, err error) {
	template := servingTemplate(hosts)
	template.Subject.CommonName = name
	template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageClientAuth)
	made, err := sign(template, time.Now(), 10*lifetime)
	return made.ca, made.cert, made.key, err
}
