package live

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/foredrain/foredrain/internal/kuberc"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/internal/text/suggest"
	"github.com/foredrain/foredrain/kube/internal/api"
)

const tryDemo = `try "foredrain demo" without a cluster`

// Kubeconfig finds a cluster as kubectl does. Its zero value is kubectl without flags.
type Kubeconfig struct {
	// Path is --kubeconfig; "" means $KUBECONFIG, ~/.kube/config or the pod's service account.
	Path string
	// Kuberc is --kuberc; "" means $KUBERC or ~/.kube/kuberc. It says which credential plugins may run.
	Kuberc    string
	overrides clientcmd.ConfigOverrides
}

// AddFlags adds kubectl's connection flags, and -n.
func (k *Kubeconfig) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&k.Path, clientcmd.RecommendedConfigPathFlag, "", "Path to the kubeconfig file to use")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	clientcmd.BindOverrideFlags(&k.overrides, flags, names)
	flags.StringVar(&k.Kuberc, "kuberc", "", "Path to the kuberc file to use for preferences")
	flags.Func("as-user-extra", "User extra to impersonate, as `key=value`; repeatable", k.addUserExtra)
}

func (k *Kubeconfig) addUserExtra(pair string) error {
	key, value, found := strings.Cut(pair, "=")
	if !found {
		return errors.New("write it as key=value")
	}
	user := &k.overrides.AuthInfo
	if user.ImpersonateUserExtra == nil {
		user.ImpersonateUserExtra = map[string][]string{}
	}
	user.ImpersonateUserExtra[key] = append(user.ImpersonateUserExtra[key], value)
	return nil
}

// Namespace returns -n, or else the context's namespace, or else "default".
func (k Kubeconfig) Namespace() string {
	namespace, _, _ := k.loader().Namespace() // Connect reports what is wrong
	return cmp.Or(namespace, k.NamespaceFlag())
}

// NamespaceFlag returns -n, or else "default". A dump has no use for a context's namespace.
func (k Kubeconfig) NamespaceFlag() string {
	return cmp.Or(k.overrides.Context.Namespace, corev1.NamespaceDefault)
}

// PreferContext uses a context other than the current one, unless --context names one.
func (k *Kubeconfig) PreferContext(name string) {
	k.overrides.CurrentContext = cmp.Or(k.overrides.CurrentContext, name)
}

// Contexts lists the names of the contexts, sorted.
func (k Kubeconfig) Contexts() []string {
	raw, _ := k.loader().RawConfig() // Connect reports what is wrong
	return slices.Sorted(maps.Keys(raw.Contexts))
}

func (k Kubeconfig) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = k.Path, nil // a migration would write a file
	// k9s passes on its $KUBECONFIG as the flag, also where that is a list.
	if _, err := os.Stat(k.Path); err != nil && len(filepath.SplitList(k.Path)) > 1 {
		rules.ExplicitPath = ""
		rules.Precedence = filepath.SplitList(k.Path)
	}
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(limitedRules{rules}, &k.overrides)
}

// limitedRules refuses the files that client-go would read until memory runs out.
type limitedRules struct {
	*clientcmd.ClientConfigLoadingRules
}

func (r limitedRules) Load() (*clientcmdapi.Config, error) {
	const maxBytes = 64 << 20
	null, _ := os.Stat(os.DevNull) // KUBECONFIG=/dev/null is a way to say "none"
	for _, path := range r.GetLoadingPrecedence() {
		info, err := os.Stat(path)
		switch {
		case err != nil, os.SameFile(info, null), path == os.DevNull: // client-go deals with these
		case info.Size() > maxBytes:
			return nil, fmt.Errorf("%s: %w", path, text.TooLargeError{Limit: maxBytes})
		case info.Mode()&fs.ModeDevice != 0:
			return nil, fmt.Errorf("%s is a device; name a file", path)
		}
	}
	return r.ClientConfigLoadingRules.Load()
}

// absolutePath returns Path as a value for $KUBECONFIG that works from any folder.
func (k Kubeconfig) absolutePath() string {
	paths := filepath.SplitList(k.Path)
	for i := range paths {
		paths[i], _ = filepath.Abs(paths[i]) // it has been read
	}
	return strings.Join(paths, string(filepath.ListSeparator))
}

// forContext drops the flags that were meant for another cluster, above all its credentials.
func (k Kubeconfig) forContext(name string) Kubeconfig {
	overrides := clientcmd.ConfigOverrides{CurrentContext: name, Timeout: k.overrides.Timeout}
	return Kubeconfig{Path: k.Path, Kuberc: k.Kuberc, overrides: overrides}
}

// resolve returns the connection's settings, and the name of its context if it has one.
func (k Kubeconfig) resolve() (*rest.Config, string, error) {
	loader := k.loader()
	raw, err := loader.RawConfig()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("there is no kubeconfig at %s; check the path, or %s", k.Path, tryDemo)
	}
	if err != nil {
		return nil, "", fmt.Errorf("the kubeconfig cannot be read: %w", err)
	}
	name := cmp.Or(k.overrides.CurrentContext, raw.CurrentContext)
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, "", explainConfig(err, raw, name)
	}
	if k.overrides.ClusterInfo.Server != "" {
		name = "" // the context's name would mislead
	}
	preferences, err := kuberc.Load(k.Kuberc)
	if err != nil {
		return nil, "", err
	}
	return withPolicy(config, preferences), name, nil
}

// withPolicy has client-go run the config's credential plugin only if the kuberc allows that.
func withPolicy(config *rest.Config, preferences kuberc.File) *rest.Config {
	if config.ExecProvider != nil {
		config.ExecProvider = config.ExecProvider.DeepCopy()
		config.ExecProvider.PluginPolicy = preferences.Policy
	}
	return config
}

// CapturePluginOutput captures the output of the credential plugins that Connect and Switch can run.
// It skips the contexts that are broken, which those two report.
func CapturePluginOutput(k Kubeconfig) error {
	var configs []*rest.Config
	if config, _, err := k.resolve(); err == nil {
		configs = append(configs, config)
	}
	raw, _ := k.loader().RawConfig()
	preferences, _ := kuberc.Load(k.Kuberc)
	for name := range raw.Contexts {
		overrides := k.forContext(name).overrides
		if config, err := clientcmd.NewDefaultClientConfig(raw, &overrides).ClientConfig(); err == nil {
			configs = append(configs, withPolicy(config, preferences))
		}
	}
	if err := api.CapturePluginOutput(configs); err != nil {
		return fmt.Errorf("cannot capture the output of credential plugins: %w", err)
	}
	return nil
}

func explainConfig(err error, raw clientcmdapi.Config, name string) error {
	contexts := slices.Sorted(maps.Keys(raw.Contexts))
	switch {
	case len(contexts) == 0 && (name != "" || clientcmd.IsEmptyConfig(err)):
		return errors.New("no kubeconfig found; set KUBECONFIG or --kubeconfig, open a dump with --from, or " +
			tryDemo)
	case name == "" && clientcmd.IsEmptyConfig(err):
		return fmt.Errorf("the kubeconfig has no current context; choose one, as in --context %s", contexts[0])
	case name != "" && raw.Contexts[name] == nil:
		return fmt.Errorf("the kubeconfig has no context %q%s", name, suggest.DidYouMean(name, slices.Values(contexts)))
	case clientcmd.IsEmptyConfig(err):
		return fmt.Errorf("the kubeconfig's context %q names no server; check it with kubectl config view", name)
	default:
		return fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
}
