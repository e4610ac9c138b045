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
func FrontProxy() (authority, cert, key []byte, err error) { return Client(FrontProxyName) }

// Client makes a client certificate for a trial's API server, with its key and
// an authority of its own. All are PEM.
func Client(user string, groups ...string) (authority, cert, key []byte, err error) {
	return signForTrial(&x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: groups},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

// APIServer makes the serving certificate of a trial's API server, with its key
// and an authority of its own. All are PEM.
func APIServer(hosts ...string) (authority, cert, key []byte, err error) {
	template := servingTemplate(hosts)
	template.Subject.CommonName = "kube-apiserver"
	return signForTrial(template)
}

// signForTrial gives a long life, since nothing renews these certificates.
func signForTrial(template *x509.Certificate) (authority, cert, key []byte, err error) {
	made, err := sign(template, time.Now(), 10*lifetime)
	return made.ca, made.cert, made.key, err
}
