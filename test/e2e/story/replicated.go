//go:build unix

package story

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Services are the names of the three programs.
var Services = []string{"ingest", "scheduler", "actuator"}

// Replicated is an installation that should outlast any one loss: two replicas
// of each service, and three NATS servers. It has a control plane of its own.
type Replicated struct {
	Replicas map[string][]*Process
	NATS     []*Process
	NATSURL  string
	// JetStream is an administrator's.
	JetStream jetstream.JetStream

	cluster  *cluster
	webhooks *balancer
	paused   map[*Process]bool
}

// Replicate begins a story on one.
func Replicate(t *testing.T) (*Story, *Replicated) {
	t.Helper()
	Parallel(t)
	return replicate(t, "")
}

// ReplicateRelease is Replicate with the programs of the last release.
func ReplicateRelease(t *testing.T) (*Story, *Replicated) {
	t.Helper()
	Parallel(t)
	needRelease(t)
	return replicate(t, Released)
}

func replicate(t *testing.T, folder string) (*Story, *Replicated) {
	t.Helper()
	r := newReplicated(t, folder)
	s := &Story{T: t, cluster: r.cluster, Docket: &Docket{
		Ingest:    r.Replicas["ingest"][0],
		Scheduler: r.Replicas["scheduler"][0],
		Actuator:  r.Replicas["actuator"][0],
		NATS:      r.NATS[0],
		NATSURL:   r.NATSURL,
	}}
	s.begin(namespaceFor(t.Name()), s.verify)
	return s, r
}

// NewReplicated starts one until the test or benchmark ends, without controllers.
func NewReplicated(tb testing.TB) *Replicated {
	tb.Helper()
	return newReplicated(tb, "")
}

func newReplicated(tb testing.TB, folder string) *Replicated {
	tb.Helper()
	must := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
	}
	r, dir := &Replicated{Replicas: map[string][]*Process{}, paused: map[*Process]bool{}}, tb.TempDir()
	tb.Cleanup(func() {
		for _, p := range r.processes() {
			p.Kill()
			if tb.Failed() {
				tb.Logf("the log of %s at %s ends:\n%s", p.Program, p.HTTP, tail(p.Logged()))
			}
		}
	})
	must(r.startNATS(dir))
	nc, err := nats.Connect(r.NATSURL, nats.MaxReconnects(-1), nats.ReconnectWait(maxPause))
	must(err)
	tb.Cleanup(nc.Close)
	r.JetStream, err = jetstream.New(nc, jetstream.WithDefaultTimeout(2*time.Second))
	must(err)
	r.cluster, err = startCluster(false)
	must(err)
	tb.Cleanup(func() { must(r.cluster.stop()) })
	must(r.describeServices(dir, folder))
	tb.Cleanup(func() { must(r.webhooks.Close()) })
	must(poll(func() error {
		_, err := r.JetStream.AccountInfo(context.Background())
		return err
	}))
	must(r.Replicas["ingest"][0].Start()) // it installs what the others need
	must(r.Heal())
	return r
}

func (r *Replicated) startNATS(dir string) error {
	routes := []string{Address(), Address(), Address()}
	var urls []string
	for i, route := range routes {
		name, listen, monitor := fmt.Sprint("nats-", i), Address(), Address()
		config := filepath.Join(dir, name+".conf")
		if err := os.WriteFile(config, fmt.Appendf(nil, `server_name: %q
listen: %q
http: %q
jetstream { store_dir: %q, sync_interval: always }
cluster { name: docket, listen: %q, routes: ["nats://%s"] }
`, name, listen, monitor, filepath.Join(dir, name), route, strings.Join(routes, `", "nats://`)), 0o600); err != nil {
			return err
		}
		r.NATS = append(
			r.NATS,
			&Process{Program: "nats-server", Args: []string{"--config", config}, HTTP: monitor, readyPath: "/healthz?js-server-only=true"},
		)
		urls = append(urls, "nats://"+listen)
	}
	r.NATSURL = strings.Join(urls, ",")
	return startAll(r.NATS...)
}

func (r *Replicated) describeServices(dir, folder string) (err error) {
	config, webhooks := filepath.Join(dir, "config.yaml"), []string{Address(), Address()}
	for i, webhook := range webhooks {
		for name, args := range map[string][]string{
			"ingest": {
				"--kubeconfig", r.cluster.Kubeconfig, "--install", "--config", config,
				"--webhook-addr", webhook, "--webhook-url", "https://" + r.cluster.webhookAddr,
			},
			"scheduler": {"--data-dir", filepath.Join(dir, fmt.Sprint("scheduler-", i))},
			"actuator":  {"--kubeconfig", r.cluster.Kubeconfig},
		} {
			address := Address()
			r.Replicas[name] = append(r.Replicas[name], &Process{
				Program:   folder + name,
				Args:      append(args, "--nats-url", r.NATSURL, "--nats-replicas", "3", "--http-addr", address),
				HTTP:      address,
				readyPath: "/readyz",
			})
		}
	}
	if r.webhooks, err = newBalancer(r.cluster.webhookAddr, webhooks); err != nil {
		return err
	}
	return os.WriteFile(config, []byte(baseConfig+"integrations: {frameworks: [batch/job]}\n"), 0o600)
}

func (r *Replicated) processes() []*Process {
	return slices.Concat(r.Replicas["ingest"], r.Replicas["scheduler"], r.Replicas["actuator"], r.NATS)
}

// Client is an administrator's.
func (r *Replicated) Client() client.WithWatch { return r.cluster.client }

// RestartAPIServer is kill -9 and a new start.
func (r *Replicated) RestartAPIServer() error { return r.cluster.RestartAPIServer() }

// Flag returns the value of one of its flags, or "".
func (p *Process) Flag(name string) string {
	if i := slices.Index(p.Args, name); i >= 0 {
		return p.Args[i+1]
	}
	return ""
}

// Pause is SIGSTOP.
func (r *Replicated) Pause(p *Process) error {
	r.paused[p] = true
	r.webhooks.setReady(p.Flag("--webhook-addr"), false)
	return p.cmd.Process.Signal(syscall.SIGSTOP)
}

// Heal wakes and starts what does not run. It returns once each service has one
// leader, and each NATS server has the whole log.
func (r *Replicated) Heal() error {
	for p := range r.paused {
		delete(r.paused, p)
		r.webhooks.setReady(p.Flag("--webhook-addr"), true)
		if err := p.cmd.Process.Signal(syscall.SIGCONT); err != nil {
			return err
		}
	}
	if err := errors.Join(startAll(r.NATS...), poll(func() error { return r.Copies("DOCKET") })); err != nil {
		return err
	}
	err := startAll(r.processes()...)
	for _, name := range Services {
		if err == nil {
			_, err = r.Leader(name)
		}
	}
	return err
}

// Copies returns nil if all three servers have the whole of a stream.
func (r *Replicated) Copies(name string) error {
	stream, err := r.JetStream.Stream(context.Background(), name)
	if err != nil {
		return err
	}
	peers := stream.CachedInfo().Cluster
	behind := slices.ContainsFunc(peers.Replicas, func(p *jetstream.PeerInfo) bool { return !p.Current || p.Offline })
	return Want(peers.Leader != "" && len(peers.Replicas) == 2 && !behind, "%s is not whole on three servers", name)
}

// Leader waits until exactly one of a service's running replicas leads.
func (r *Replicated) Leader(service string) (leader *Process, err error) {
	err = poll(func() error {
		leaders := 0
		for _, p := range r.Replicas[service] {
			if !p.running() || r.paused[p] {
				continue
			}
			leads, err := p.Metric("docket_leader")
			if err != nil {
				return err
			}
			if leads == 1 {
				leader = p
				leaders++
			}
		}
		return Equal("the number of leaders of "+service, leaders, 1)
	})
	return leader, err
}

// NATSLeader waits until a server leads the log's stream.
func (r *Replicated) NATSLeader() (leader *Process, err error) {
	err = poll(func() error {
		stream, err := r.JetStream.Stream(context.Background(), "DOCKET")
		if err != nil {
			return err
		}
		var i int
		_, err = fmt.Sscanf(stream.CachedInfo().Cluster.Leader, "nats-%d", &i)
		leader = r.NATS[i]
		return err
	})
	return leader, err
}

// NewScheduler describes a scheduler and its NATS server, which need no cluster.
// They are killed when the benchmark ends.
func NewScheduler(b *testing.B, args ...string) *Docket {
	b.Helper()
	dir, listen, monitor, address := b.TempDir(), Address(), Address(), Address()
	d := &Docket{DataDir: filepath.Join(dir, "data"), NATSURL: "nats://" + listen}
	config := filepath.Join(dir, "nats.conf")
	if err := os.WriteFile(
		config,
		fmt.Appendf(nil, "listen: %q\nhttp: %q\njetstream { store_dir: %q, sync_interval: always }\n", listen, monitor, dir),
		0o600,
	); err != nil {
		b.Fatal(err)
	}
	d.NATS = &Process{Program: "nats-server", Args: []string{"--config", config}, HTTP: monitor, readyPath: "/healthz"}
	d.Scheduler = &Process{
		Program:   "scheduler",
		Args:      append(args, "--nats-url", d.NATSURL, "--data-dir", d.DataDir, "--http-addr", address),
		HTTP:      address,
		readyPath: "/readyz",
	}
	b.Cleanup(d.NATS.Kill)
	b.Cleanup(d.Scheduler.Kill)
	return d
}

// Await returns nil once check does, or else its last error.
func Await(check func() error) error { return poll(check) }
