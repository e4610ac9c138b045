package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addGroup adds commands that --help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// flagSection is the title under which --help lists a flag.
type flagSection string

// The sections. A flag is the command's own unless inSection has added it.
const (
	ownSection     flagSection = "Flags"
	logSection     flagSection = "Flags to read a log instead of asking the cluster"
	kubectlSection flagSection = "kubectl's flags"
)

const sectionAnnotation = "docket-help-section"

// inSection puts the flags that register adds into a section.
func inSection(cmd *cobra.Command, section flagSection, register func()) {
	earlier := map[string]bool{}
	cmd.Flags().VisitAll(func(f *pflag.Flag) { earlier[f.Name] = true })
	register()
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !earlier[f.Name] {
			_ = cmd.Flags().SetAnnotation(f.Name, sectionAnnotation, []string{string(section)}) // the flag exists
		}
	})
}

func sectionOf(f *pflag.Flag) flagSection {
	if values := f.Annotations[sectionAnnotation]; len(values) > 0 {
		return flagSection(values[0])
	}
	return ownSection
}

// flagSections lists a command's own flags first.
func flagSections(cmd *cobra.Command) string {
	var texts []string
	for _, section := range []flagSection{ownSection, logSection, kubectlSection} {
		var flags pflag.FlagSet
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if sectionOf(f) == section {
				flags.AddFlag(f)
			}
		})
		if flags.HasAvailableFlags() {
			texts = append(texts, string(section)+":\n"+strings.TrimRight(flags.FlagUsages(), " \n"))
		}
	}
	return strings.Join(texts, "\n\n")
}

func init() { cobra.AddTemplateFunc("flagSections", flagSections) }

// showFlagSections replaces the one list of flags in cobra's help.
func showFlagSections(root *cobra.Command) {
	const oneList = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), oneList, "{{flagSections .}}", 1))
}
