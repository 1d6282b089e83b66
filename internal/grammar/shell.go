package grammar

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/foredrain/foredrain/internal/text"
)

// Shell reads the commands out of a script without running any. It expands
// variables and loops over lists of words, since the text alone decides those.
type Shell struct {
	// OnCall is called, in order, for each command that may be a step. It returns ErrNoEffect for one that is not.
	OnCall func(Call) error
	// Skipped lists, once each, the commands that cannot touch pods or have a SkipMark.
	Skipped []Skipped

	session
	// line is that of the current statement.
	line uint
	// commands and bytes count what the script has expanded to so far.
	commands, bytes int
	listed          map[Skipped]bool
	// steps counts the calls that were steps. lastStepDecides is unset if the last one's failure would go unnoticed.
	steps           int
	lastStepDecides bool
	// paused is set if something that was skipped since the last step waits.
	paused bool
}

// session is the state of one shell process.
type session struct {
	// script is the text being read, and marked has the lines in it that end in a SkipMark.
	script string
	marked map[uint]bool
	// host is set for a shell that ssh has started. depth counts the shells around this one.
	host  string
	depth int

	variables map[string]string
	aliases   map[string][]string
	// functions are all harmless. The value says whether one may exit.
	functions                 map[string]bool
	errexit, pipefail, exited bool
	context, namespace        string
	files                     files
}

// Skipped is a command of a script that is left out of the preview.
type Skipped struct {
	Line    uint
	Command string
}

// Call is one command of a script, with what the script says around it.
type Call struct {
	// Words has no sudo, timeout or the like.
	Words []string
	// Input is nil unless standard input is redirected.
	Input *Content
	// TimeLimit is that of timeout(1), or 0.
	TimeLimit time.Duration
	// Host is the machine on which ssh runs the command, or "".
	Host string
	// Context and Namespace are those that the script has switched to, or "".
	Context, Namespace string
	// Getenv returns a variable that the script has set for the command.
	Getenv func(name string) string
	// File returns what the script has left in the file at a path.
	File func(path string) Content

	// AfterSuccess (&&) runs the command only if the step before has succeeded.
	AfterSuccess bool
	// AfterFailure (||) runs it only if another has failed.
	AfterFailure bool
	// EndsOnFailure (set -e) ends the script if it fails.
	EndsOnFailure bool
	// AfterPause is set if the script has waited since the last step, in a way that cannot be previewed.
	AfterPause bool
}

func (s *Shell) run(script string, f flow) error {
	file, err := parse(script)
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		s.setLine(parseErr.Pos)
		return fmt.Errorf("%s; quote as you would in a shell", parseErr.Text)
	} else if err != nil {
		return err
	}
	s.script = script
	s.marked = map[uint]bool{}
	for node := range syntax.Preorder(file) {
		comment, isComment := node.(*syntax.Comment)
		switch {
		case !isComment:
		case skipMark.MatchString(comment.Text):
			s.marked[comment.Pos().Line()] = true
		case strings.HasPrefix("#"+comment.Text, Directive) && startsLine(script, comment.Pos()):
			s.setLine(comment.Pos()) // it is in what only looked like a here-document, or in one for a shell
			return errLostDirective
		}
	}
	return s.statements(file.Stmts, f)
}

func startsLine(script string, position syntax.Pos) bool {
	before := strings.TrimRight(script[:position.Offset()], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

func parse(script string) (*syntax.File, error) {
	return syntax.NewParser(syntax.KeepComments(true)).Parse(depthLimitedReader{strings.NewReader(script)}, "")
}

// CheckOneLine reports whether a line of shell, which may be empty, can stand in a script as it is.
func CheckOneLine(line string) error {
	if strings.ContainsFunc(line, unicode.IsControl) {
		return errors.New("it has a line break or another control character")
	}
	if strings.HasSuffix(strings.TrimSpace(line), `\`) {
		return errors.New("it ends with a backslash")
	}
	_, err := parse(line + "\n")
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		return errors.New(parseErr.Text)
	}
	return err
}

var errTooDeep = errors.New("the text is nested too deeply")

// depthLimitedReader stops the shell's recursive parser before it overflows the stack.
type depthLimitedReader struct{ io.Reader }

func (r depthLimitedReader) Read(p []byte) (int, error) {
	const maxStackDepth = 2000
	if runtime.Callers(maxStackDepth, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}

// setLine keeps the line of the outermost script, which is the one that the user has.
func (s *Shell) setLine(position syntax.Pos) {
	if s.depth == 0 {
		s.line = position.Line()
	}
}

func (s *Shell) statements(statements []*syntax.Stmt, f flow) error {
	for _, statement := range statements {
		if err := s.statement(statement, f); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shell) statement(statement *syntax.Stmt, f flow) error {
	if s.exited {
		return nil
	}
	s.setLine(statement.Pos())
	if err := s.checkSize(1, 0); err != nil {
		return err
	}
	_, isSimple := statement.Cmd.(*syntax.CallExpr)
	ownsMark := slices.ContainsFunc(statement.Comments, func(comment syntax.Comment) bool {
		return skipMark.MatchString(comment.Text)
	})
	if ownsMark && isSimple {
		s.skip(statement)
		return nil
	}
	// Of several commands under one mark, those that can be read still count.
	f.marked = f.marked || ownsMark || s.endsOnMarkedLine(statement)
	err := s.command(statement, f)
	if err != nil && f.marked && !errors.Is(err, errTooLarge) {
		s.skip(statement)
		return nil
	}
	return err
}

func (s *Shell) command(statement *syntax.Stmt, f flow) error {
	if statement.Background {
		return s.skipIfHarmless(statement, errBackground)
	}
	if statement.Negated {
		return s.skipIfHarmless(statement, errControlFlow)
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return s.call(statement, command, f)
	case *syntax.DeclClause:
		return s.assign(command.Args)
	case *syntax.BinaryCmd:
		return s.binaryCommand(command, f)
	case *syntax.ForClause:
		return s.loop(statement, command, f)
	case *syntax.Block:
		return s.block(statement, command.Stmts, f)
	case *syntax.TimeClause:
		if command.Stmt == nil {
			return nil
		}
		return s.statement(command.Stmt, f)
	case *syntax.FuncDecl:
		return s.declareFunction(command)
	default:
		return s.skipIfHarmless(statement, errControlFlow)
	}
}

var (
	errControlFlow = Unreadablef(
		"cannot preview conditions, functions or subshells; write the steps out, one on each line")
	errBackground = Unreadablef(
		`cannot preview a command in the background; to drain nodes together, write "drain A B"`)
)

// endsOnMarkedLine looks at the command's end too, since a statement ends only after its here-document.
func (s *Shell) endsOnMarkedLine(statement *syntax.Stmt) bool {
	if len(s.marked) == 0 || statement.Cmd == nil {
		return false
	}
	return s.marked[statement.Cmd.End().Line()] || s.marked[statement.End().Line()]
}

func (s *Shell) block(statement *syntax.Stmt, body []*syntax.Stmt, f flow) error {
	if slices.ContainsFunc(statement.Redirs, redirectsInput) {
		return s.skipIfHarmless(statement, errControlFlow)
	}
	s.noteRedirects(statement, s.unknownContent())
	f.output = nil // it is that of several commands
	return s.statements(body, f)
}

func (s *Shell) loop(statement *syntax.Stmt, loop *syntax.ForClause, f flow) error {
	over, ok := loop.Loop.(*syntax.WordIter)
	if !ok || loop.Select || !over.InPos.IsValid() {
		return s.skipIfHarmless(statement, errControlFlow)
	}
	values, err := s.expand(over.Items)
	if err != nil {
		return s.skipIfHarmless(statement, err)
	}
	for i := 0; err == nil && i < len(values); i++ {
		s.set(over.Name.Value, values[i])
		err = s.block(statement, loop.Do, f)
	}
	return err
}

// declareFunction accepts the likes of log() and die().
func (s *Shell) declareFunction(function *syntax.FuncDecl) error {
	variables := s.variables
	s.variables = nil // they may have other values by the time that it is called
	harmless := s.isHarmless(function.Body)
	s.variables = variables
	if function.Name == nil || !harmless {
		return errControlFlow
	}
	s.forget(function.Body)
	if s.functions == nil {
		s.functions = map[string]bool{}
	}
	s.functions[function.Name.Value] = s.mayExit(function.Body)
	return nil
}

// skipIfHarmless skips a statement that cannot be followed if none of its commands can touch pods.
func (s *Shell) skipIfHarmless(statement *syntax.Stmt, otherwise error) error {
	s.forget(statement)
	if errors.Is(otherwise, errTooLarge) || !s.isHarmless(statement) {
		return otherwise
	}
	s.skip(statement)
	return nil
}

// skip leaves out a statement, which may wait for anything and set any variable or file that it names.
func (s *Shell) skip(statement *syntax.Stmt) {
	s.forget(statement)
	s.list(statement)
	s.paused = true
}

// credential matches the part of a command from which it is not repeated in a report.
var credential = regexp.MustCompile(`(?i)(--from-literal|--token|password|authorization|https://hooks\.).*`)

func (s *Shell) list(statement *syntax.Stmt) {
	if s.depth > 0 {
		return // the command that has started this shell stands for it
	}
	const maxWidth = 100
	first, _, more := strings.Cut(strings.ReplaceAll(s.sourceOf(statement), "\\\n", " "), "\n")
	first, _, _ = strings.Cut(first, SkipMark)
	if more {
		first += " ..."
	}
	command := credential.ReplaceAllString(strings.Join(strings.Fields(first), " "), "$1...")
	skipped := Skipped{Line: s.line, Command: text.Truncate(strings.TrimSuffix(command, ";"), maxWidth, "...")}
	if s.listed == nil {
		s.listed = map[Skipped]bool{}
	}
	if !s.listed[skipped] {
		s.listed[skipped] = true
		s.Skipped = append(s.Skipped, skipped)
	}
}

// sourceOf returns the start of a statement's text. A subshell is put on one line, since its first may be just "(".
func (s *Shell) sourceOf(statement *syntax.Stmt) string {
	const maxBytes = 1000
	subshell, isSubshell := statement.Cmd.(*syntax.Subshell)
	if !isSubshell {
		start := statement.Pos().Offset()
		return s.script[start:min(statement.End().Offset(), start+maxBytes)]
	}
	var commands []string
	for _, inner := range subshell.Stmts {
		commands = append(commands, strings.TrimSuffix(s.sourceOf(inner), ";"))
	}
	return "(" + strings.Join(commands, "; ") + ")"
}
