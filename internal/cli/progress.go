package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// Work that ends before progressAfter shows none.
const progressAfter, progressEvery = 700 * time.Millisecond, 200 * time.Millisecond

// progress keeps one line of a terminal up to date while long work goes on.
type progress struct {
	stage atomic.Pointer[stage]
	stop  func()
}

type stage struct {
	doing       string
	done, total int64 // total is 0 if it is not known
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// begin shows progress if w is a terminal, until end is called.
func (p *progress) begin(w io.Writer, doing string) {
	p.at(doing, 0, 0)
	if !isTerminal(w) {
		return
	}
	quit, began := make(chan struct{}), time.Now()
	var drawing sync.WaitGroup
	drawing.Go(func() {
		const erase = "\r\x1b[K"
		for wait, drawn := progressAfter, false; ; wait, drawn = progressEvery, true {
			select {
			case <-quit:
				if drawn {
					_, _ = io.WriteString(w, erase)
				}
				return
			case <-time.After(wait):
				_, _ = io.WriteString(w, erase+p.stage.Load().line(time.Since(began)))
			}
		}
	})
	p.stop = sync.OnceFunc(func() {
		close(quit)
		drawing.Wait()
	})
}

func (p *progress) at(doing string, done, total int64) { p.stage.Store(&stage{doing, done, total}) }

func (p *progress) end() {
	if p.stop != nil {
		p.stop()
	}
}

func (s *stage) line(elapsed time.Duration) string {
	if s.total > 0 {
		return fmt.Sprintf("%s: %.0f%%, %s", s.doing, 100*float64(s.done)/float64(s.total), elapsed.Round(time.Second))
	}
	return fmt.Sprintf("%s: %s", s.doing, elapsed.Round(time.Second))
}

// measured is a file whose reading is the progress.
type measured struct {
	io.Reader
	progress   *progress
	read, size int64
}

func (m *measured) Read(data []byte) (int, error) {
	n, err := m.Reader.Read(data)
	m.read += int64(n)
	m.progress.at(readingTheLog, m.read, m.size)
	return n, err
}

const readingTheLog = "Reading the log"
