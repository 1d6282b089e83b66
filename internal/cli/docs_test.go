package cli

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Every foredrain command in the README, the docs, the guides and --help is run. The
// flagship fixture replaces the cluster, and any dump that is named.
//
//   - An sh block holds commands, and a console block "$ " commands with their
//     output, in which "..." stands for anything.
//   - A block whose first line is "# NAME.EXT" is a file that commands can use.

const flagship = "demo:flagship"

var (
	fenced   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	fileName = regexp.MustCompile(`\A# ([\w.-]+\.\w+)\n`)
	prompt   = regexp.MustCompile(`(?m)^\$ `)
)

// example is shell text, and what it prints if the page shows that.
type example struct{ script, output string }

func TestTheCommandsThatAreShownWork(t *testing.T) {
	pages, files := readManual(t)
	eachCommand(new(app).rootCommand(), func(command *cobra.Command) {
		pages[command.CommandPath()+" --help"] = []example{{script: command.Example}}
	})
	ran := 0
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		t.Run(name, func(t *testing.T) {
			sandbox(t)
			for name, content := range files {
				check(t, os.WriteFile(name, []byte(content), 0o644))
			}
			for _, e := range pages[name] {
				ran += e.run(t)
			}
		})
	}
	if ran < len(pages) {
		t.Errorf("only %d commands were found on %d pages", ran, len(pages))
	}
}

func readManual(t *testing.T) (pages map[string][]example, files map[string]string) {
	pages = map[string][]example{}
	files = map[string]string{}
	for path, page := range manualPages(t) {
		for _, block := range fenced.FindAllStringSubmatch(page, -1) {
			if named := fileName.FindStringSubmatch(block[2]); named != nil {
				if _, taken := files[named[1]]; taken {
					t.Errorf("%s: another block is also the file %s", path, named[1])
				}
				files[named[1]] = block[2]
			} else {
				pages[path] = append(pages[path], examplesIn(block[1], block[2])...)
			}
		}
	}
	return pages, files
}

func examplesIn(language, block string) (examples []example) {
	switch language {
	case "", "sh", "bash", "shell":
		if language != "" || strings.HasPrefix(block, "foredrain ") {
			examples = []example{{script: block}}
		}
	case "console":
		for _, exchange := range prompt.Split(block, -1)[1:] {
			script, output, _ := strings.Cut(exchange, "\n")
			examples = append(examples, example{script: script, output: output})
		}
	}
	return examples
}

// run returns how many of the script's commands were foredrain.
func (e example) run(t *testing.T) (ran int) {
	script, err := syntax.NewParser().Parse(strings.NewReader(e.script), "")
	if err != nil {
		t.Errorf("%v in:\n%s", err, e.script)
		return 0
	}
	for node := range syntax.Preorder(script) {
		statement, _ := node.(*syntax.Stmt)
		args, ours := argumentsOf(statement)
		if !ours {
			continue
		}
		ran++
		result := runProgram(t, onFlagship(args))
		if !result.works() || !shows(result.stdout, e.output) {
			t.Errorf("foredrain %s\nexits %d with:\n%s%s",
				strings.Join(args, " "), result.code, result.stdout, result.stderr)
		}
		saveOutput(t, statement, result.stdout)
	}
	return ran
}

func argumentsOf(statement *syntax.Stmt) (args []string, ours bool) {
	if statement == nil {
		return nil, false
	}
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil, false
	}
	noPipe := func(*syntax.ProcSubst) (string, error) { return os.DevNull, nil }
	words, _ := expand.Fields(&expand.Config{ProcSubst: noPipe}, call.Args...) // none if they need a shell
	if len(words) > 0 && words[0] == "kubectl" {
		words = words[1:]
	}
	if len(words) == 0 || filepath.Base(words[0]) != "foredrain" {
		return nil, false
	}
	return words[1:], true
}

func onFlagship(args []string) []string {
	args = slices.Clone(args)
	for i := 1; i < len(args); i++ {
		_, err := os.Stat(args[i])
		if args[i-1] == "--from" && err != nil && !strings.HasPrefix(args[i], demoPrefix) {
			args[i] = flagship
		}
	}
	bringsOwnCluster := len(args) > 0 && (args[0] == "demo" || args[0] == "lab")
	if slices.Contains(args, "--from") || bringsOwnCluster {
		return args
	}
	return append(args, "--from", flagship)
}

// saveOutput honours "> FILE" in the working directory, so that a later command can read it.
func saveOutput(t *testing.T, statement *syntax.Stmt, output string) {
	for _, redirect := range statement.Redirs {
		name := redirect.Word.Lit()
		if redirect.Op == syntax.RdrOut && fileName.MatchString("# "+name+"\n") {
			check(t, os.WriteFile(name, []byte(output), 0o644))
		}
	}
}

// shows compares words, because a page wraps lines as a terminal does.
func shows(output, shown string) bool {
	words := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	pattern := strings.ReplaceAll(regexp.QuoteMeta(words(shown)), `\.\.\.`, ".*")
	pattern = strings.ReplaceAll(pattern, " .* ", " .*")
	return shown == "" || regexp.MustCompile("^"+pattern+"$").MatchString(words(output))
}

type result struct {
	code           int
	stdout, stderr string
}

// works accepts a board that got as far as the terminal, and a lab as far as the cluster.
func (r result) works() bool {
	if r.code == int(exitError) {
		return strings.Contains(r.stderr, "needs a terminal") || strings.Contains(r.stderr, "no kubeconfig")
	}
	return r.code != int(exitUsage)
}

func runProgram(t *testing.T, args []string) result {
	var stdout, stderr bytes.Buffer
	a := &app{in: strings.NewReader(""), out: &stdout, errOut: &stderr}
	code := a.run(t.Context(), "foredrain", args)
	return result{code: code, stdout: stdout.String(), stderr: stderr.String()}
}

// sandbox moves into an empty home, from which no cluster can be found.
func sandbox(t *testing.T) {
	home := t.TempDir()
	t.Chdir(home)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("KUBECONFIG", filepath.Join(home, "none"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	t.Setenv("KUBERNETES_MASTER", "")
}

func TestHelpListsEveryCommandAndExplainsEveryFlag(t *testing.T) {
	eachCommand(new(app).rootCommand(), func(command *cobra.Command) {
		for _, child := range command.Commands() {
			if !strings.Contains(command.UsageString(), child.Short) {
				t.Errorf("the help of %s does not list %s", command.CommandPath(), child.Name())
			}
		}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Usage == "" && !flag.Hidden {
				t.Errorf("%s --%s has no help", command.CommandPath(), flag.Name)
			}
		})
	})
}
