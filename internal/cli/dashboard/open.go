package dashboard

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Open shows an address in the user's browser, and returns when the program that
// does so has ended, which may be when the browser does.
//
// Every local user can read a command line, so the address with its token goes
// into a page in dir, which must be the user's alone, and that page leads on.
func Open(address, dir string) error {
	path := filepath.Join(dir, "docket.html")
	page := `<!doctype html><title>Docket</title><meta http-equiv="refresh" content="0;url=` + html.EscapeString(address) + `">`
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		return err
	}
	switch runtime.GOOS {
	case "darwin":
		return exec.Command("open", path).Run()
	case "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", path).Run()
	}
	return exec.Command("xdg-open", path).Run()
}
