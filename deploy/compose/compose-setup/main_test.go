package main

import (
	"os"
	"strings"
	"testing"
)

// test/deploy runs the program as compose.yaml does. These are its refusals.
func TestExternalKubeconfigs(t *testing.T) {
	v := volumes(t.TempDir())
	for _, name := range []string{"nats", "ingest", "scheduler", "actuator", "reader"} {
		if err := os.Mkdir(v.path(name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	kubeconfig := func(server, login string) string {
		return `{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}], clusters: [{name: a, cluster: {server: "` + server +
			`"}}], users: [{name: a, user: {` + login + `}}, {name: b, user: {token: unrelated}}]}`
	}
	passwords := map[string]bool{}
	for _, c := range []struct{ kubeconfig, want string }{
		{kubeconfig("https://a.test", "token: old"), ""},
		{kubeconfig("https://a.test", "token: new"), ""},
		{kubeconfig("https://b.test", "token: new"), "down --volumes"},
		{kubeconfig("https://127.0.0.1:6443", "token: new"), "is that container"},
		{kubeconfig("https://a.test", "exec: {command: login}"), "plugin"},
		{kubeconfig("https://a.test", "client-key: key.pem"), "--flatten"},
		{"", "kubectl accepts"},
		{"[", "kubectl accepts"},
	} {
		if err := v.write("given", []byte(c.kubeconfig)); err != nil {
			t.Fatal(err)
		}
		if err := setUp(
			v,
			os.DevNull,
			v.path("given"),
			"",
			"",
		); (err == nil) != (c.want == "") ||
			(err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %v, want %q", c.kubeconfig, err, c.want)
		}
		text, _ := os.ReadFile(v.path("nats/users.conf"))
		passwords[string(text)] = true
	}
	if len(passwords) != 1 || passwords[""] {
		t.Errorf("the passwords were not kept: %v", passwords)
	}
	if text, _ := os.ReadFile(
		v.path("actuator/kubeconfig"),
	); !strings.Contains(string(text), "token: new") ||
		strings.Contains(string(text), "unrelated") {
		t.Errorf("the actuator should have the last good login and no other, and has:\n%s", text)
	}
}
