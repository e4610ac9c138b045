package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
)

// asJSON is the flag -o of a command that prints text or JSON.
type asJSON bool

func (f *asJSON) register(cmd *cobra.Command) {
	cmd.Flags().VarP(f, "output", "o", "text or json")
	_ = cmd.RegisterFlagCompletionFunc(
		"output",
		cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp),
	) // the flag exists
}

func (f *asJSON) Set(text string) error {
	*f = text == "json"
	if !bool(*f) && text != "text" {
		return errors.New("use text or json")
	}
	return nil
}

func (f *asJSON) String() string {
	if *f {
		return "json"
	}
	return "text"
}

func (*asJSON) Type() string { return "FORMAT" }

// show prints a value in the format that was asked for.
func show[T any](w io.Writer, format asJSON, value T, asText func(io.Writer, T) error) error {
	if !format {
		return asText(w, value)
	}
	data, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		_, err = fmt.Fprintln(w, explain.CleanJSON(data))
	}
	return err
}

// jobOf reads TYPE/NAME, TYPE NAME, or a NAME of any type.
func jobOf(args ...string) (query.Request, error) {
	kind, name, typed := strings.Cut(strings.Join(args, "/"), "/")
	if !typed {
		kind, name = "", kind
	}
	if name == "" || strings.Contains(name, "/") {
		return query.Request{}, fmt.Errorf("name one job, as in job/NAME, and its namespace with -n; got %q", strings.Join(args, " "))
	}
	return query.Request{Kind: kind, Name: name}, nil
}
