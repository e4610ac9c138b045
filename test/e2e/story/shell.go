package story

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
)

// Shell is that of a user whose kubeconfig leads to the story's namespace, and
// who has docket on the PATH, also as a plugin of kubectl.
type Shell struct {
	Env   []string
	Stdin io.Reader

	s   *Story
	bin string
}

// Shell returns a new one.
func (s *Story) Shell() Shell {
	s.Helper()
	bin, docket := s.TempDir(), filepath.Join(scratch, "docket")
	config, err := clientcmd.LoadFromFile(s.Kubeconfig())
	s.Must(err)
	config.Contexts[config.CurrentContext].Namespace = s.Namespace
	kubeconfig := filepath.Join(bin, "kubeconfig")
	err = clientcmd.WriteToFile(*config, kubeconfig)
	for _, name := range []string{"docket", "kubectl-docket", "kubectl_complete-docket"} {
		err = errors.Join(err, os.Symlink(docket, filepath.Join(bin, name)))
	}
	s.Must(err)
	return Shell{Env: []string{"PATH=" + bin, "KUBECONFIG=" + kubeconfig}, s: s, bin: bin}
}

// InstallKubectl puts the real one on the PATH, or skips the test.
func (sh Shell) InstallKubectl() {
	sh.s.Helper()
	if sh.s.cluster.Kubectl == "" {
		sh.s.Skip("needs kubectl; put it in KUBEBUILDER_ASSETS")
	}
	sh.s.Must(os.Symlink(sh.s.cluster.Kubectl, filepath.Join(sh.bin, "kubectl")))
}

// Run runs a line, which it splits at each space. Global(NAME) is written @NAME.
func (sh Shell) Run(line string) Result {
	sh.s.Helper()
	words := strings.Split(sh.expand(line), " ")
	return run(sh.s.T, func(cmd *exec.Cmd) {
		cmd.Path = filepath.Join(sh.bin, words[0])
		cmd.Args[0], cmd.Env, cmd.Stdin = cmd.Path, append(cmd.Env, sh.Env...), sh.Stdin
	}, words[0], words[1:]...)
}

func (sh Shell) expand(text string) string { return strings.ReplaceAll(text, "@", sh.s.Global("")) }

// has looks for phrases with single spaces, so that a table's widths do not matter.
func (sh Shell) has(text string, phrases []string) error {
	for _, phrase := range phrases {
		if err := Contains(strings.Join(strings.Fields(text), " "), sh.expand(phrase)); err != nil {
			return err
		}
	}
	return nil
}

// Does runs a line once. It must succeed, and print the phrases.
func (sh Shell) Does(line string, phrases ...string) Result {
	sh.s.Helper()
	r := sh.Run(line)
	if err := sh.has(r.Stdout, phrases); err != nil || r.Code != 0 {
		sh.s.Fatalf("%s: exit code %d: %v\n%s", line, r.Code, err, r.Stderr)
	}
	return r
}

// Shows is Does for a line that changes nothing, and waits for the phrases.
func (sh Shell) Shows(line string, phrases ...string) (r Result) {
	sh.s.Helper()
	sh.s.Eventually(line, func() error {
		r = sh.Run(line)
		return cmp.Or(Want(r.Code == 0, "exit code %d: %s", r.Code, r.Stderr), sh.has(r.Stdout, phrases))
	})
	return r
}

// Refuses runs a line that must fail with the phrases.
func (sh Shell) Refuses(line string, phrases ...string) {
	sh.s.Helper()
	r := sh.Run(line)
	if err := sh.has(r.Stderr, phrases); err != nil || r.Code != 1 {
		sh.s.Fatalf("%s: want a refusal, got exit code %d: %v\n%s", line, r.Code, err, r.Stdout)
	}
}
