package service

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"
)

// rereadAfter is how long a renewed certificate may go unnoticed.
const rereadAfter = time.Second

// Certificate serves the pair in dir, as it is renewed, or else a self-signed one.
func Certificate(dir string, logger *slog.Logger) (func(*tls.ClientHelloInfo) (*tls.Certificate, error), error) {
	current, err := loadPair(dir)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	read, reported := time.Now(), ""
	return func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if now := time.Now(); now.Sub(read) > rereadAfter && (dir != "" || now.After(current.Leaf.NotAfter)) {
			read = now
			if pair, err := loadPair(dir); err == nil {
				current, reported = pair, ""
			} else if err.Error() != reported {
				reported = err.Error()
				logger.Warn("keeping the last certificate", "cause", err)
			}
		}
		return current, nil
	}, nil
}

func loadPair(dir string) (*tls.Certificate, error) {
	if dir == "" {
		chain, key, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
		if err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(chain, key)
		return &pair, err
	}
	pair, err := tls.LoadX509KeyPair(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
	if err != nil {
		return nil, fmt.Errorf("cannot load the certificate: %w; put tls.crt and tls.key in %s", err, dir)
	}
	return &pair, nil
}
