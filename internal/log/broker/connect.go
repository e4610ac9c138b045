// Package broker connects to NATS: to a server elsewhere, or to one that runs
// inside this process and opens no socket.
package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// reconnectWait is short because nothing is admitted while NATS is away,
	// and only a handful of clients share a server.
	reconnectWait = 50 * time.Millisecond
	// pingInterval, three times over, finds a server that vanished silently.
	pingInterval = 3 * time.Second
	// handshakeTimeout allows for a starved node. The library's 2 s do not.
	handshakeTimeout = 5 * time.Second
	// jetStreamWait outlasts the election in a cluster that has just started.
	jetStreamWait = 20 * time.Second
)

// Connect is Credentials.Connect with no credentials but those in url.
func Connect(ctx context.Context, url, clientName string) (*nats.Conn, error) {
	return Credentials{}.Connect(ctx, url, clientName)
}

// Connect connects to the servers at url, a comma-separated list, and checks
// that they have JetStream. The connection then reconnects for ever. No error
// repeats the credentials in url.
func (c Credentials) Connect(ctx context.Context, url, clientName string) (*nats.Conn, error) {
	if strings.Trim(url, " ,") == "" {
		return nil, errors.New("the NATS URL is empty; give one such as nats://127.0.0.1:4222")
	}
	options, err := c.options(url)
	if err != nil {
		return nil, err
	}
	nc, err := dial(ctx, url, append(clientOptions(clientName), options...))
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS at %q: %w", withoutCredentials(url), explain(err))
	}
	if err := awaitJetStream(ctx, nc); err != nil {
		nc.Close()
		return nil, fmt.Errorf("cannot use NATS at %q: %w", withoutCredentials(url), err)
	}
	return nc, nil
}

// dial is nats.Connect with a context.
func dial(ctx context.Context, url string, options []nats.Option) (*nats.Conn, error) {
	type result struct {
		nc  *nats.Conn
		err error
	}
	done := make(chan result)
	go func() {
		nc, err := nats.Connect(url, options...)
		select {
		case done <- result{nc, err}:
		case <-ctx.Done():
			nc.Close()
		}
	}()
	select {
	case r := <-done:
		return r.nc, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func clientOptions(name string) []nats.Option {
	return []nats.Option{
		nats.Name(name),
		nats.Timeout(handshakeTimeout),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(reconnectWait),
		nats.ReconnectJitter(reconnectWait, reconnectWait),
		// A buffered publish would land long after its writer gave up on it.
		nats.ReconnectBufSize(-1),
		nats.PingInterval(pingInterval),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				slog.Warn("lost the connection to NATS; reconnecting", "client", name, "error", err)
			}
		}),
		nats.ReconnectHandler(func(*nats.Conn) { slog.Info("reconnected to NATS", "client", name) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			slog.Warn("NATS reported an error", "client", name, "error", err)
		}),
	}
}

func awaitJetStream(ctx context.Context, nc *nats.Conn) error {
	js, err := jetstream.New(nc)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(jetStreamWait); ; time.Sleep(reconnectWait) {
		attempt, cancel := context.WithTimeout(ctx, 2*time.Second)
		_, err := js.AccountInfo(attempt)
		cancel()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
			return errors.New("it has no JetStream; start nats-server with --jetstream, and enable that for the account")
		case time.Now().After(deadline):
			return fmt.Errorf("JetStream does not answer; check the user's permissions, and that most of the cluster is up: %w", err)
		}
	}
}

// withoutCredentials drops all up to the last "@". Parsing the URL instead
// would leak part of a password that holds a comma or a slash.
func withoutCredentials(url string) string {
	return url[strings.LastIndexByte(url, '@')+1:]
}

// explain adds the cure, and leaves out the addresses that errors quote: in a
// malformed URL they can be part of a password.
func explain(err error) error {
	const cure = "check the URL and that the server runs"
	if _, ok := errors.AsType[*url.Error](err); ok {
		return errors.New("the URL is malformed; write nats://[user:password@]host:port, with the password percent-encoded")
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("%s; %s", dns.Err, cure)
	}
	if address, ok := errors.AsType[*net.AddrError](err); ok {
		return fmt.Errorf("%s; %s", address.Err, cure)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; give the server's authority as --nats-ca, and a host that its certificate names", err)
	}
	if strings.Contains(err.Error(), "remote error: tls:") { // the alert's type is not exported
		return fmt.Errorf("%w; give a --nats-cert and --nats-key that the server trusts", err)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, nats.ErrAuthorization):
		return fmt.Errorf("%w; check the credentials: --nats-user and --nats-password-file, or those in the URL", err)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return errors.New("the server offers no TLS; turn that on, or drop --nats-ca, --nats-cert and tls://")
	}
	return fmt.Errorf("%w; %s", err, cure)
}
