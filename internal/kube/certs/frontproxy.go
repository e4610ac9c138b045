package certs

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"time"
)

// FrontProxyName is the common name in the certificate of FrontProxy.
const FrontProxyName = "front-proxy-client"

// FrontProxy makes what a trial's API server needs to pass requests on to
// Docket: an authority, and a client certificate with its key. All are PEM.
func FrontProxy() (authority, cert, key []byte, err error) {
	made, err := sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: FrontProxyName}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, time.Now(), 10*lifetime)
	return made.ca, made.cert, made.key, err
}
