package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/muesli/termenv"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/sched/report"
)

// outputFlag is -o.
type outputFlag struct {
	format  report.Format
	allowed []string
}

// addTo offers the formats that every answer has, and any others given.
func (f *outputFlag) addTo(command *cobra.Command, others ...report.Format) {
	f.format = report.FormatText
	formats := []report.Format{report.FormatText, report.FormatWide, report.FormatJSON, report.FormatMarkdown}
	for _, format := range append(formats, others...) {
		f.allowed = append(f.allowed, string(format))
	}
	command.Flags().VarP(f, "output", "o", "one of "+strings.Join(f.allowed, ", "))
	completeFlag(command, "output", f.allowed...)
}

func (f *outputFlag) Type() string   { return "format" }
func (f *outputFlag) String() string { return string(f.format) }

func (f *outputFlag) Set(value string) error {
	if !slices.Contains(f.allowed, value) {
		return fmt.Errorf("use one of %s", strings.Join(f.allowed, ", "))
	}
	f.format = report.Format(value)
	return nil
}

// printer wraps lines and adds colour if standard output is a terminal.
func (a *app) printer(output outputFlag, snapshot *cluster.Snapshot) report.Printer {
	p := report.NewPrinter(output.format, snapshot.Origin)
	p.Width = terminalWidth(a.out)
	if p.Width > 0 {
		p.Color = termenv.NewOutput(a.out).EnvColorProfile() != termenv.Ascii
	}
	return p
}

// typeMeta starts every JSON document.
type typeMeta struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

func ofKind(kind string) typeMeta { return typeMeta{APIVersion: report.APIVersion, Kind: kind} }

// render is for the lists that only the command line prints. It returns data as
// JSON, or else the document that write fills, with the printer's settings.
func render(p report.Printer, data any, write func(*document.Document)) string {
	if p.Format == report.FormatJSON {
		return document.JSON(data)
	}
	d := document.New(document.Options{
		Markdown: p.Format == report.FormatMarkdown,
		Wide:     p.Format == report.FormatWide,
		Width:    p.Width,
		Color:    p.Color,
	})
	write(d)
	return d.String()
}

// print writes to standard output. It can fail, as on a full disk.
func (a *app) print(answer string) error {
	a.progress.end()
	if _, err := io.WriteString(a.out, answer); err != nil {
		return fmt.Errorf("cannot write the answer: %w", err)
	}
	return nil
}

// terminalWidth returns 0 for a file or a pipe.
func terminalWidth(out io.Writer) (width int) {
	if file, ok := out.(*os.File); ok {
		width, _, _ = term.GetSize(int(file.Fd()))
	}
	return max(width, 0)
}
