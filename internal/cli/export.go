package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/docket-queue/docket/internal/cli/anonymize"
	"github.com/docket-queue/docket/store"
)

func logCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Work with the log as a whole",
		Args:  cobra.NoArgs, // with RunE, this makes a mistyped subcommand an error
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(exportCommand())
	return cmd
}

func exportCommand() *cobra.Command {
	var from source
	var path string
	var anonymous bool
	cmd := &cobra.Command{
		Use:     "export -o FILE",
		Short:   "Write a log as one portable, compressed, checksummed file",
		Example: "  docket log export --data-dir docket-data -o today.docket\n  docket log export --log today.docket --anonymize -o public.docket",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if path == "" {
				return errors.New("say where to write the log, with -o FILE")
			}
			defer outliveClosedPipe()()
			return from.read(cmd.Context(), func(log records) error {
				if anonymous {
					return exportAnonymized(cmd, log, path, &from.progress)
				}
				return export(cmd, log, path)
			})
		},
	}
	from.register(cmd)
	cmd.Flags().StringVarP(&path, "output", "o", "", "`FILE` to write, or - for standard output")
	cmd.Flags().BoolVar(&anonymous, "anonymize", false, "replace all names, so that the file can go into a public bug report")
	return cmd
}

func export(cmd *cobra.Command, log records, path string) error {
	return writeLog(cmd, path, func(w io.Writer) (int, error) { return store.Export(w, log) })
}

func exportAnonymized(cmd *cobra.Command, log records, path string, shown *progress) error {
	return writeLog(cmd, path, func(w io.Writer) (int, error) {
		shown.begin(cmd.ErrOrStderr(), readingTheLog)
		n, report, err := anonymize.Export(cmd.Context(), w, log, shown.at)
		shown.end()
		if err == nil {
			cmd.PrintErrf("Replaced the names. Amounts, times, and the order and lengths of names still show.\n%s\n", report)
		}
		return n, err
	})
}

func writeLog(cmd *cobra.Command, path string, export func(io.Writer) (int, error)) error {
	var n int
	write := func(w io.Writer) (err error) {
		if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			return errors.New(`the file is binary, and would garble the terminal; give -o FILE, or read the log with "docket replay"`)
		}
		n, err = export(w)
		return err
	}
	if path == "-" {
		return write(cmd.OutOrStdout())
	}
	if err := writeFile(path, write); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote %d records to %q.\n", n, path)
	return nil
}

// writeFile replaces a file all at once, or not at all. A symbolic link is
// followed, and a device or a pipe is written to rather than replaced.
func writeFile(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(path, nil, write)
	case err != nil:
		return cannotWrite(path, err)
	case old.IsDir():
		return fmt.Errorf("%q is a directory; give -o the name of a file", path)
	case old.Mode().IsRegular():
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return cannotWrite(path, err)
		}
		return replace(target, old, write)
	}
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	return cmp.Or(write(device), device.Close())
}

// replace writes a draft beside path, and renames it once it is on disk.
func replace(path string, old fs.FileInfo, write func(io.Writer) error) error {
	// Not CreateTemp, so that the umask decides who may read a new file.
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".docket-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() { _, _ = draft.Close(), os.Remove(draft.Name()) }() // both fail after a success
	if old != nil {
		_ = draft.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err := write(draft); err != nil {
		return err
	}
	err = cmp.Or(draft.Sync(), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

// cannotWrite names the user's file, and not the draft.
func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %q: %w; check -o", path, cmp.Or(errors.Unwrap(err), err))
}
