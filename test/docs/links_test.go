// Package docs tests the repository's Markdown files.
package docs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksResolve(t *testing.T) {
	repository := os.DirFS("../..")
	pages := readPages(t, repository)
	if pages["README.md"] == "" {
		t.Fatal("found no README.md")
	}
	for name, text := range pages {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
			target := match[1]
			if strings.Contains(target, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(target, "#")
			if file == "" {
				file = path.Base(name)
			}
			file = path.Join(path.Dir(name), file)
			_, err := fs.Stat(repository, file)
			if err != nil {
				t.Errorf("%s links to %s: %v", name, target, err)
			} else if anchor != "" && !anchors(pages[file])[anchor] {
				t.Errorf("%s links to %s, but %s has no such heading", name, target, file)
			}
		}
	}
}

// readPages returns the text of each Markdown file, without its code blocks.
func readPages(t *testing.T, repository fs.FS) map[string]string {
	pages := map[string]string{}
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case path.Ext(name) != ".md":
			return nil
		}
		text, err := fs.ReadFile(repository, name)
		pages[name] = codeBlock.ReplaceAllString(string(text), "")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// anchors returns those that GitHub gives to a page's headings.
func anchors(page string) map[string]bool {
	found := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		plain := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		plain = strings.ReplaceAll(plain, " ", "-")
		anchor := plain
		for n := 1; found[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", plain, n)
		}
		found[anchor] = true
	}
	return found
}
