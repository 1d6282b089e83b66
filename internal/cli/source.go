package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/demo"
	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/progress"
	"github.com/foredrain/foredrain/kube"
)

const (
	fromStdin  = "-"
	demoPrefix = "demo:"
)

// sourceFlags say which cluster a command reads. Every command has them.
type sourceFlags struct {
	kubeconfig     kube.Kubeconfig
	from           []string
	assumeNone     assumeNoneFlag
	assumeComplete bool
	at             atFlag
	after          afterFlags
	logFile        string
}

func (f *sourceFlags) addTo(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringArrayVar(&f.from, "from", nil,
		"read a dump, folder, archive or recording at this `path`, not a live cluster; "+
			"repeatable; - is standard input, and demo:NAME a demo cluster")
	flags.Var(&f.at, "at",
		"the `moment` of a recording: 90s from its start, -30s from its end, or an RFC 3339 time (default: its end)")
	flags.Var(&f.assumeNone, "assume-none",
		"assume that the cluster has no objects of these `kinds`, such as pdb,pvc, if they cannot be read")
	flags.BoolVar(&f.assumeComplete, "assume-complete", false,
		"accept a dump that seems to hold only some namespaces as the whole cluster")
	flags.StringVar(&f.logFile, "log-file", "", "append the connection's log to this `file`, without credentials")
	f.after.addTo(flags)
	f.kubeconfig.AddFlags(flags)
	completeFlagWith(root, "from", completeFixtures)
	completeFlag(root, "assume-none", resourceNames()...)
	completeFlagWith(root, "context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return f.kubeconfig.Contexts(), cobra.ShellCompDirectiveNoFileComp
	})
}

func completeFixtures(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	for _, fixture := range demo.Fixtures() {
		if strings.HasPrefix(typed, demoPrefix) {
			names = append(names, demoPrefix+fixture.Name)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

// readsStdin reports that standard input carries the dump, so keys and steps must come from elsewhere.
func (f *sourceFlags) readsStdin() bool { return slices.Contains(f.from, fromStdin) }

// namespace is -n, or else the live context's, or else "default".
func (a *app) namespace() string {
	if len(a.source.from) > 0 {
		return a.source.kubeconfig.NamespaceFlag()
	}
	return a.source.kubeconfig.Namespace()
}

// readCluster reads the whole cluster once.
func (a *app) readCluster(ctx context.Context) (*cluster.Snapshot, error) {
	setGCPercent(loadingGCPercent)
	defer setGCPercent(simulatingGCPercent)
	if len(a.source.from) == 0 {
		live, err := a.connect(ctx)
		if err != nil {
			return nil, err
		}
		return live.Snapshot(ctx)
	}
	recording, at, err := a.load(ctx)
	if err != nil {
		return nil, err
	}
	return recording.At(at), nil
}

// listKeys lists one kind for shell completion, which cannot show errors.
func (a *app) listKeys(ctx context.Context, kind cluster.Kind) (keys []cluster.Key) {
	const timeout = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if len(a.source.from) == 0 {
		if live, err := a.connect(ctx); err == nil {
			keys, _ = live.Keys(ctx, kind)
		}
	} else if !a.source.readsStdin() {
		if snapshot, err := a.readCluster(ctx); err == nil {
			for object := range snapshot.Table(kind).All() {
				keys = append(keys, cluster.KeyOf(object))
			}
		}
	}
	return keys
}

// connect reaches the live cluster. A credential plugin may prompt, so call it before taking the screen.
func (a *app) connect(ctx context.Context) (*kube.Live, error) {
	if a.source.at.given() {
		return nil, usagef("--at picks a moment of a recording; name one with --from")
	}
	if err := logTo(a.source.logFile); err != nil {
		return nil, err
	}
	setGCPercent(loadingGCPercent)
	if err := kube.CapturePluginOutput(a.source.kubeconfig); err != nil {
		return nil, err
	}
	a.progress.begin("Connecting")
	live, err := kube.Connect(ctx, a.source.kubeconfig, kube.LiveOptions{AssumeNone: a.source.assumeNone})
	a.live = live
	a.progress.begin("Listing")
	return live, err
}

// load reads --from, and returns the moment that --at picks.
func (a *app) load(ctx context.Context) (*kube.Recording, time.Time, error) {
	inputs, err := a.inputs()
	if err != nil {
		return nil, time.Time{}, err
	}
	setGCPercent(loadingGCPercent)
	a.progress.awaitInput()
	beginReading := sync.OnceFunc(func() { a.progress.begin("Reading") })
	options := kube.LoadOptions{
		AssumeNone:     a.source.assumeNone,
		AssumeComplete: a.source.assumeComplete,
		Progress: func(bytes int64, objects int) {
			beginReading()
			progress.Update(ctx, func(s *progress.Status) { s.Bytes, s.Objects = bytes, objects })
		},
	}
	recording, err := kube.Load(ctx, inputs, options)
	if err != nil {
		return nil, time.Time{}, err
	}
	if recording.CutShort() {
		a.logf("the recording is cut short; it plays up to the cut, at %s", recording.End().Format(time.RFC3339))
	}
	at, err := a.source.at.in(recording)
	return recording, at, err
}

func (a *app) inputs() (inputs []kube.Input, _ error) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(a.source.from))) {
		input, err := a.input(path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

func (a *app) input(path string) (kube.Input, error) {
	name, isDemo := strings.CutPrefix(path, demoPrefix)
	switch {
	case isDemo:
		fixture, err := demo.Find(name)
		return fixture.Input(), err
	case path == "":
		return kube.Input{}, usagef("--from needs a path")
	case path != fromStdin:
		return kube.Input{Name: path}, nil
	case onTerminal(a.in):
		return kube.Input{}, errors.New("--from - reads a pipe, as in: " +
			"kubectl get nodes,pods -A -o json | foredrain --from -")
	default:
		return kube.Input{Name: "stdin", Data: a.in}, nil
	}
}
