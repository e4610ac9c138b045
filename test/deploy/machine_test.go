package deploy

import (
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/docket-queue/docket/test/e2e/story"
)

// A machine plays the container engine.
type machine struct {
	*story.Story
	// resolve returns the container that a host name leads to, or "".
	resolve func(host string) string

	mu        sync.Mutex
	addresses map[string]string
	running   []*container
}

type container struct {
	name      string
	argv, env []string
	// files are the read-only mounts, by path, and volumes the folders behind the writable ones.
	files, volumes map[string]string
	// verbatim leaves its addresses alone, as it only writes them down.
	verbatim bool
	// provoked allows refusals in its log.
	provoked bool

	dir   string
	cmd   *exec.Cmd
	ended chan struct{}
	image []string // the files that it began with
}

func newMachine(s *story.Story, resolve func(string) string) *machine {
	s.Must(build())
	touch("cmd", "events", "internal", "projections", "store")
	return &machine{Story: s, resolve: resolve, addresses: map[string]string{}}
}

// address is where a container's port is on loopback.
func (m *machine) address(container, port string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := container + ":" + port
	if m.addresses[key] == "" {
		m.addresses[key] = story.Address()
	}
	return m.addresses[key]
}

var (
	absolutePath = regexp.MustCompile(`(^|[="' ])(/(?:etc|var|tmp|volumes|kubeconfig)\b)`)
	imageCache   = regexp.MustCompile(`(?s)mkdir -p /image(\S+).*XDG_CACHE_HOME=(\S+)`)
	hostAndPort  = regexp.MustCompile(`([a-z0-9][a-z0-9.-]*)?:(\d{4,5})\b`)
)

// translate moves the paths and addresses in a text to this machine.
func (m *machine) translate(c *container, text string) string {
	if !c.verbatim {
		text = hostAndPort.ReplaceAllStringFunc(text, func(address string) string {
			host, port, _ := strings.Cut(address, ":")
			to := c.name
			if host != "" && host != "0.0.0.0" && host != "127.0.0.1" {
				to = m.resolve(host)
				if to == "" {
					m.Fatalf("%s is given the address %s, which leads nowhere", c.name, address)
				}
			}
			return m.address(to, port)
		})
	}
	return absolutePath.ReplaceAllString(text, "${1}"+c.root()+"${2}")
}

func (c *container) root() string { return filepath.Join(c.dir, "root") }
func (c *container) log() string  { return read(filepath.Join(c.dir, "log")) }

// start runs program, or else the image's, with a container's arguments.
func (m *machine) start(c *container, program string, extra ...string) {
	m.Helper()
	c.dir, c.ended = must(os.MkdirTemp(bin, "container-")), make(chan struct{})
	image := imageCache.FindStringSubmatch(read(root + "/Dockerfile"))
	check(os.MkdirAll(c.root()+image[1], 0o700))
	for path, text := range c.files {
		write(filepath.Join(c.root(), path), m.translate(c, text))
	}
	for path, folder := range c.volumes {
		check(os.MkdirAll(folder, 0o700))
		check(os.MkdirAll(filepath.Dir(filepath.Join(c.root(), path)), 0o700))
		check(os.Symlink(folder, filepath.Join(c.root(), path)))
	}
	c.image = c.listFiles()
	if program == "" {
		program = filepath.Join(bin, c.argv[0])
	}
	c.cmd = exec.Command(program)
	for _, arg := range c.argv[1:] {
		c.cmd.Args = append(c.cmd.Args, m.translate(c, arg))
	}
	c.cmd.Args = append(c.cmd.Args, extra...)
	c.cmd.Dir, c.cmd.Env = c.root(), []string{"HOME=" + c.root(), "TMPDIR=" + c.root() + "/tmp", "XDG_CACHE_HOME=" + c.root() + image[2]}
	for _, variable := range c.env {
		c.cmd.Env = append(c.cmd.Env, m.translate(c, variable))
	}
	log := must(os.Create(filepath.Join(c.dir, "log")))
	defer log.Close()
	c.cmd.Stdout, c.cmd.Stderr, c.cmd.SysProcAttr = log, log, dieWithParent()
	m.Must(c.cmd.Start())
	go func() {
		_ = c.cmd.Wait() // ProcessState has the outcome
		close(c.ended)
	}()
	m.Cleanup(func() {
		if c.runs() && m.Failed() {
			m.Logf("the log of %s ends:\n%s", c.name, tail(c.log()))
		}
		c.kill()
	})
	m.running = append(m.running, c)
}

func (c *container) listFiles() (paths []string) {
	check(fs.WalkDir(os.DirFS(c.root()), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths
}

func (c *container) runs() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

func (c *container) kill() {
	_ = c.cmd.Process.Kill() // fails only if it has ended
	<-c.ended
}

var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}

// probe returns nil if a container answers a request with 200.
func (m *machine) probe(c *container, port, path string) error {
	response, err := direct.Get("http://" + m.address(c.name, port) + path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return story.Equal("the status of "+path, response.StatusCode, http.StatusOK)
}

// await gives up at once if the container ends.
func (m *machine) await(c *container, ready func() error) {
	m.Helper()
	m.Eventually(c.name+" is ready", func() error {
		if !c.runs() {
			m.Fatalf("%s ended with %s:\n%s", c.name, c.cmd.ProcessState, tail(c.log()))
		}
		return ready()
	})
}

// run runs a container to its end, and returns what it printed.
func (m *machine) run(c *container) string {
	m.Helper()
	m.start(c, "")
	m.finish(c)
	return c.log()
}

// stop ends containers as an engine does, the last first.
func (m *machine) stop(containers ...*container) {
	m.Helper()
	for _, c := range slices.Backward(slices.Clone(containers)) {
		m.Must(story.Want(c.runs(), "%s had ended by itself:\n%s", c.name, tail(c.log())))
		m.Must(c.cmd.Process.Signal(syscall.SIGTERM))
		m.finish(c)
	}
}

var denial = regexp.MustCompile(
	`(?im)^.*((?-i:forbidden:)|(permissions?|publish|subscription|authorization) violation|authentication error).*$`,
)

// finish requires that a container ends well, was denied nothing, and wrote only to its volumes.
func (m *machine) finish(c *container) {
	m.Helper()
	m.Eventually(c.name+" ends", func() error { return story.Want(!c.runs(), "it runs") })
	m.running = slices.DeleteFunc(m.running, func(other *container) bool { return other == c })
	m.Must(story.Want(c.cmd.ProcessState.Success(), "%s ended with %s:\n%s", c.name, c.cmd.ProcessState, tail(c.log())))
	if lines := denial.FindAllString(c.log(), 5); lines != nil && !c.provoked {
		m.Errorf("%s was denied something:\n%s", c.name, strings.Join(lines, "\n"))
	}
	if now := c.listFiles(); !slices.Equal(now, c.image) {
		m.Errorf("%s wrote to its read-only root, which had %q and has %q", c.name, c.image, now)
	}
}

func tail(text string) string {
	lines := strings.SplitAfter(text, "\n")
	return strings.Join(lines[max(0, len(lines)-10):], "")
}
