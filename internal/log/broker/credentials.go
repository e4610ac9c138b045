package broker

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"
)

// maxCredential is what a Secret can hold, and stops a wrong path from filling memory.
const maxCredential = 1 << 20

// Credentials say who a client is, and which server it trusts. The files are
// read again for each connection, so they can be renewed without a restart.
type Credentials struct {
	user, passwordFile string
	ca, cert, key      string
}

// Register adds the flags to a command.
func (c *Credentials) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.user, "nats-user", "", "log in to NATS as `USER`")
	cmd.Flags().StringVar(&c.passwordFile, "nats-password-file", "", "`FILE` with the password of --nats-user")
	cmd.Flags().StringVar(&c.ca, "nats-ca", "", "require TLS of NATS, and trust the authorities in this PEM `FILE`")
	cmd.Flags().StringVar(&c.cert, "nats-cert", "", "require TLS of NATS, and show it the certificate in this PEM `FILE`")
	cmd.Flags().StringVar(&c.key, "nats-key", "", "PEM `FILE` with the key of --nats-cert")
}

// Check returns an error if the flags or their files are of no use with any server at url.
func (c Credentials) Check(url string) error {
	_, err := c.options(url)
	return err
}

func (c Credentials) options(url string) (options []nats.Option, err error) {
	switch {
	case (c.user == "") != (c.passwordFile == ""):
		return nil, errors.New("give both --nats-user and --nats-password-file, or neither")
	case (c.cert == "") != (c.key == ""):
		return nil, errors.New("give both --nats-cert and --nats-key, or neither")
	case c.user != "" && strings.Contains(url, "@"):
		return nil, errors.New("--nats-url has credentials too; remove them, or --nats-user")
	}
	if c.user != "" {
		if _, err := c.password(); err != nil {
			return nil, err
		}
		options = append(options, nats.UserInfoHandler(c.login))
	}
	if c.ca != "" {
		if _, err := c.authorities(); err != nil {
			return nil, err
		}
		options = append(options, nats.ClientTLSConfig(nil, c.authorities))
	}
	if c.cert != "" {
		if _, err := tls.LoadX509KeyPair(c.cert, c.key); err != nil {
			return nil, fmt.Errorf("cannot load the client certificate: %w; check --nats-cert and --nats-key", err)
		}
		options = append(options, nats.ClientCert(c.cert, c.key))
	}
	return options, nil
}

func (c Credentials) login() (user, password string) {
	password, err := c.password()
	if err != nil {
		slog.Warn("cannot log in to NATS", "error", err)
	}
	return c.user, password
}

func (c Credentials) password() (string, error) {
	text, err := readCredential(c.passwordFile, "--nats-password-file")
	password := strings.TrimRight(string(text), "\r\n")
	if err == nil && password == "" {
		err = fmt.Errorf("%s is empty; put the password in it, or check --nats-password-file", c.passwordFile)
	}
	return password, err
}

func (c Credentials) authorities() (*x509.CertPool, error) {
	text, err := readCredential(c.ca, "--nats-ca")
	pool := x509.NewCertPool()
	if err == nil && !pool.AppendCertsFromPEM(text) {
		err = fmt.Errorf("%s holds no PEM certificate; check --nats-ca", c.ca)
	}
	return pool, err
}

func readCredential(path, flag string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check %s", err, flag)
	}
	defer file.Close()
	switch text, err := io.ReadAll(io.LimitReader(file, maxCredential+1)); {
	case err != nil:
		return nil, fmt.Errorf("%w; check %s", err, flag)
	case len(text) > maxCredential:
		return nil, fmt.Errorf("%s is over 1 MiB; check %s", path, flag)
	default:
		return text, nil
	}
}
