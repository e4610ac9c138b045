package cli

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/docket-queue/docket/internal/cli/kueuectl"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
)

// completionTimeout is how long the Tab key may hold up a shell.
const completionTimeout = 5 * time.Second

func limitCompletionTime(cmd *cobra.Command) context.CancelFunc {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	cmd.SetContext(ctx)
	return cancel
}

// completeWords completes a flag with fixed words.
func completeWords(cmd *cobra.Command, flag string, words ...string) {
	completeFlag(cmd, flag, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		choices, directive := choose(words, typed)
		if len(choices) == 1 && strings.HasSuffix(choices[0], "=") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return choices, directive
	})
}

// completeFlag does nothing for a flag that the command lacks, or already completes.
func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	_ = cmd.RegisterFlagCompletionFunc(flag, complete)
}

// choose leaves out names that a terminal would act on.
func choose(words []string, typed string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return word == "" || !strings.HasPrefix(word, typed) || explain.Clean(word, len(word)) != word
	}), cobra.ShellCompDirectiveNoFileComp
}

// completeFlags completes the flags that mean the same in every command.
func completeFlags(cmd *cobra.Command) {
	if cmd.Flags().Lookup("context") == nil {
		return
	}
	completeFlag(cmd, "namespace", completeNames(kueuectl.Namespace))
	completeFlag(cmd, "clusterqueue", completeNames(kueuectl.ClusterQueue))
	completeFlag(cmd, "localqueue", completeNames(kueuectl.LocalQueue))
	completeFlag(cmd, "for", completeJobs)
	completeFlag(cmd, "context", completeKeys(func(c clientcmdapi.Config) map[string]*clientcmdapi.Context { return c.Contexts }))
	completeFlag(cmd, "cluster", completeKeys(func(c clientcmdapi.Config) map[string]*clientcmdapi.Cluster { return c.Clusters }))
	completeFlag(cmd, "user", completeKeys(func(c clientcmdapi.Config) map[string]*clientcmdapi.AuthInfo { return c.AuthInfos }))
}

// typedSource is the source that the flags on the command line describe.
func typedSource(cmd *cobra.Command) *source {
	var from source
	var scratch cobra.Command
	from.register(&scratch)
	cmd.Flags().Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			_ = scratch.Flags().Set(f.Name, value) // fails for the command's other flags
		}
	})
	return &from
}

func completeFrom(find func(*cobra.Command, *kueuectl.Session, string) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		defer limitCompletionTime(cmd)()
		session := typedSource(cmd).session(cmd)
		session.Notes = io.Discard
		return choose(find(cmd, session, typed), typed)
	}
}

func completeNames(n *kueuectl.Noun) cobra.CompletionFunc {
	return completeFrom(func(cmd *cobra.Command, s *kueuectl.Session, _ string) []string { return s.Names(cmd.Context(), n) })
}

// completeJobs completes TYPE/NAME.
var completeJobs = completeFrom(func(cmd *cobra.Command, s *kueuectl.Session, typed string) []string {
	var at query.Moment
	if flag := cmd.Flags().Lookup("at"); flag != nil && flag.Changed {
		_ = at.Set(flag.Value.String()) // it has been read once
	}
	return s.Jobs(cmd.Context(), typed, at)
})

func completeKeys[T any](section func(clientcmdapi.Config) map[string]T) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		config, _ := typedSource(cmd).loader().RawConfig() // a failure gives none
		return choose(slices.Sorted(maps.Keys(section(config))), typed)
	}
}

// onlyFirst is for a command that takes one argument.
func onlyFirst(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

// completeAfterFlags offers the subcommands where cobra does not: after a flag.
func completeAfterFlags(cmd *cobra.Command, args []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
	for _, child := range cmd.Commands() {
		if len(args) == 0 && cmd.Flags().NFlag() > 0 && child.IsAvailableCommand() && strings.HasPrefix(child.Name(), typed) {
			choices = append(choices, cobra.CompletionWithDesc(child.Name(), child.Short))
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
