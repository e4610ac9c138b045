package dashboard_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

const patience = time.Minute

// WebDriver's names for keys.
const (
	enter, escape         = "\ue007", "\ue00c"
	end, home             = "\ue010", "\ue011"
	left, up, right, down = "\ue012", "\ue013", "\ue014", "\ue015"
)

// object is a WebDriver command's parameters.
type object = map[string]any

// browser is a headless Chromium, driven through chromedriver.
type browser struct {
	t       *testing.T
	session string
}

func lookPath(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("%s is not on PATH; on Debian: apt-get install chromium chromium-driver", names[0])
	return ""
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a browser")
	}
	chromium := lookPath(t, "chromium", "chromium-browser", "google-chrome")
	driver := exec.Command(lookPath(t, "chromedriver"), "--port=0")
	stdout, err := driver.StdoutPipe()
	check(t, err)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage", "--no-first-run", "--no-proxy-server",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(),
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", // nothing leaves the machine
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	check(t, driver.Start())
	t.Cleanup(func() { _, _ = driver.Process.Kill(), driver.Wait() })

	b, started := browser{t: t}, regexp.MustCompile(`started successfully on port (\d+)`)
	for lines := bufio.NewScanner(stdout); b.session == ""; {
		if !lines.Scan() {
			t.Fatal("chromedriver did not start")
		}
		if port := started.FindStringSubmatch(lines.Text()); port != nil {
			b.session = "http://127.0.0.1:" + port[1] + "/session"
		}
	}
	go func() { _, _ = io.Copy(io.Discard, stdout) }()
	var session struct{ SessionID string }
	b.do("", object{"capabilities": object{"alwaysMatch": object{
		"goog:chromeOptions": object{"binary": chromium, "args": args},
		"goog:loggingPrefs":  object{"browser": "ALL", "performance": "ALL"},
	}}}, &session)
	b.session += "/" + session.SessionID
	t.Cleanup(func() { check(t, b.send(http.MethodDelete, "", object{}, nil)) })
	b.resize(1440, 900)
	return b
}

func (b browser) send(method, path string, parameters object, result any) error {
	body, err := json.Marshal(parameters)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(method, b.session+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: 2 * patience}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(response.Body, 500))
		return fmt.Errorf("%s %s: %s", path, body, text)
	}
	return json.NewDecoder(response.Body).Decode(&struct{ Value any }{result})
}

func (b browser) do(path string, parameters object, result any) {
	b.t.Helper()
	check(b.t, b.send(http.MethodPost, path, parameters, result))
}

func (b browser) devtools(command string, parameters object, result any) {
	b.t.Helper()
	b.do("/goog/cdp/execute", object{"cmd": command, "params": parameters}, result)
}

func (b browser) resize(width, height int) {
	b.devtools("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
}

func (b browser) prefer(scheme string) {
	b.devtools("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

func (b browser) screenshot(path string) {
	var shot struct{ Data []byte }
	b.devtools("Page.captureScreenshot", object{}, &shot)
	check(b.t, os.WriteFile(path, shot.Data, 0o644))
}

// visit loads a page afresh for one test. At the test's end, the page must have
// kept to its origin, and logged only what contains one of the expected texts.
func (b browser) visit(t *testing.T, address string, expected ...string) browser {
	t.Helper()
	b.t = t
	b.do("/url", object{"url": "about:blank"}, nil)
	_, _ = b.log("browser"), b.log("performance")
	b.do("/url", object{"url": address}, nil)
	page, err := url.Parse(address)
	check(t, err)
	t.Cleanup(func() {
	messages:
		for _, message := range b.log("browser") {
			for _, text := range expected {
				if strings.Contains(message, text) {
					continue messages
				}
			}
			t.Errorf("on the console: %s", message)
		}
		requests := b.requests()
		if len(requests) == 0 {
			t.Error("saw no request at all")
		}
		for _, request := range requests {
			if !strings.HasPrefix(request, "http://"+page.Host+"/") && !strings.HasPrefix(request, "data:") { // a date field's icon
				t.Errorf("the page asked for %s", request)
			}
		}
		b.do("/url", object{"url": "about:blank"}, nil) // before its server goes
	})
	return b
}

// log returns the messages since the last call.
func (b browser) log(kind string) (messages []string) {
	var entries []struct{ Message string }
	b.do("/se/log", object{"type": kind}, &entries)
	for _, entry := range entries {
		messages = append(messages, entry.Message)
	}
	return messages
}

func (b browser) requests() (addresses []string) {
	for _, message := range b.log("performance") {
		var event struct {
			Message struct {
				Method string
				Params struct{ Request struct{ URL string } }
			}
		}
		check(b.t, json.Unmarshal([]byte(message), &event))
		if event.Message.Method == "Network.requestWillBeSent" {
			addresses = append(addresses, event.Message.Params.Request.URL)
		}
	}
	return addresses
}

// eval returns the value of a JavaScript expression, as a string.
func (b browser) eval(expression string, args ...any) (value string) {
	b.t.Helper()
	b.do("/execute/sync", object{"script": "return String(" + expression + ")", "args": append([]any{}, args...)}, &value)
	return value
}

// text is what the matching elements show, with single spaces.
func (b browser) text(selector string) string {
	b.t.Helper()
	return strings.Join(strings.Fields(b.eval(
		`[...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility()).map((e) => e.innerText).join(' ')`,
		selector,
	)), " ")
}

func eventually(t *testing.T, attempt func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		if err := attempt(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// sees waits until the matching elements show each of the texts.
func (b browser) sees(selector string, texts ...string) {
	b.t.Helper()
	eventually(b.t, func() error {
		shown := b.text(selector)
		for _, text := range texts {
			if !strings.Contains(shown, text) {
				return fmt.Errorf("%s does not show %q, but %q\nconsole: %q", selector, text, shown, b.log("browser"))
			}
		}
		return nil
	})
}

// holds waits until an expression is true.
func (b browser) holds(expression string) {
	b.t.Helper()
	eventually(b.t, func() error {
		if got := b.eval(expression); got != "true" {
			return fmt.Errorf("%s is %s", expression, got)
		}
		return nil
	})
}

// act sends a command to the first matching element with a text in it, once there is one.
func (b browser) act(selector, text, command string, parameters object) {
	b.t.Helper()
	eventually(b.t, func() error {
		var element map[string]string
		b.do("/execute/sync", object{
			"script": `return [...document.querySelectorAll(arguments[0])].find((e) => e.textContent.includes(arguments[1])) ?? null`,
			"args":   []string{selector, text},
		}, &element)
		for _, id := range element {
			return b.send(http.MethodPost, "/element/"+id+"/"+command, parameters, nil)
		}
		return fmt.Errorf("there is no %s with %q in: %s", selector, text, b.text("body"))
	})
}

func (b browser) click(selector, text string) {
	b.t.Helper()
	b.act(selector, text, "click", object{})
}

func (b browser) press(selector, keys string) {
	b.t.Helper()
	b.act(selector, "", "value", object{"text": keys})
}

// fill replaces what a field holds.
func (b browser) fill(selector, keys string) {
	b.t.Helper()
	b.click(selector, "")
	b.eval(`document.querySelector(arguments[0]).select()`, selector)
	b.press(selector, keys)
}
