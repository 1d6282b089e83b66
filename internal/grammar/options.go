package grammar

import (
	"time"

	"github.com/spf13/pflag"
)

// Options are the values of a command's flags. Each verb sets only its own.
type Options struct {
	// Every verb has these.
	Namespace string
	Context   string
	dryRun    string
	// Kubeconfig, Server and Cluster also say which cluster a command is for.
	Kubeconfig, Server, Cluster string

	// Several verbs share these.
	Selector    string
	All         bool
	Filenames   []string
	Recursive   bool
	Kustomize   string
	Overwrite   bool
	Force       bool
	GracePeriod int32 // in seconds; negative for the pod's own

	// drain
	IgnoreDaemonSets   bool
	DeleteEmptyDirData bool
	DisableEviction    bool
	PodSelector        string
	DrainTimeout       time.Duration
	SkipWaitForDelete  int32 // in seconds

	// scale
	Replicas int32 // negative if the flag is missing

	// patch
	Patch     string
	PatchFile string
	PatchType string

	// delete
	Now            bool
	Cascade        string
	IgnoreNotFound bool
	Wait           bool

	// wait and rollout status
	For           []string
	WaitTimeout   string
	FieldSelector string
	AllNamespaces bool
	Watch         bool

	// set resources
	Containers string
	Requests   string
	Limits     string

	// reboot
	Away time.Duration

	// add node
	Like  string
	Count int
	Zone  string

	InstanceType           string
	CPU, Memory            string
	NodeLabels, NodeTaints []string
}

const gracePeriodUsage = "the `seconds` that each pod gets to stop; -1 uses its terminationGracePeriodSeconds"

func (o *Options) declareGlobal(flags *pflag.FlagSet) {
	flags.StringVarP(&o.Namespace, "namespace", "n", "", "")
	flags.StringVar(&o.Context, "context", "", "")
	flags.StringVar(&o.dryRun, "dry-run", "none", "")
	flags.Lookup("dry-run").NoOptDefVal = "client"
	flags.StringVar(&o.Kubeconfig, "kubeconfig", "", "")
	flags.StringVarP(&o.Server, "server", "s", "", "")
	flags.StringVar(&o.Cluster, "cluster", "", "")
	ignore(flags, connectionFlags+" "+ownFlags)
}

func (o *Options) declareNodeSelector(flags *pflag.FlagSet) {
	flags.StringVarP(&o.Selector, "selector", "l", "", "pick the nodes that match this label `selector`")
}

func (o *Options) declareFiles(flags *pflag.FlagSet) {
	flags.StringSliceVarP(&o.Filenames, "filename", "f", nil, "a `file` or folder of manifests")
	flags.BoolVarP(&o.Recursive, "recursive", "R", false, "read a folder's subfolders too")
	flags.StringVarP(&o.Kustomize, "kustomize", "k", "", "a `folder` with a kustomization, in place of -f")
}

func (o *Options) declareDrain(flags *pflag.FlagSet) {
	o.declareNodeSelector(flags)
	flags.BoolVar(&o.IgnoreDaemonSets, "ignore-daemonsets", false,
		"drain even if the node has DaemonSet pods; they stay")
	flags.BoolVar(&o.DeleteEmptyDirData, "delete-emptydir-data", false,
		"drain even if pods use an emptyDir; its data is lost")
	flags.BoolVar(&o.Force, "force", false, "drain even if pods have no controller; nothing replaces them")
	flags.BoolVar(&o.DisableEviction, "disable-eviction", false,
		"delete pods instead of evicting them, which bypasses PodDisruptionBudgets")
	flags.StringVar(&o.PodSelector, "pod-selector", "", "evict only the pods that match this label `selector`")
	flags.DurationVar(&o.DrainTimeout, "timeout", 0, "give up on a node after this long; 0 means no limit")
	flags.Int32Var(&o.GracePeriod, "grace-period", -1, gracePeriodUsage)
	flags.Int32Var(&o.SkipWaitForDelete, "skip-wait-for-delete-timeout", 0,
		"do not wait for pods that have been terminating for more than this many `seconds`")
	ignore(flags, "chunk-size=")
}

func (o *Options) declareTaint(flags *pflag.FlagSet) {
	o.declareNodeSelector(flags)
	flags.BoolVar(&o.All, "all", false, "pick every node")
	flags.BoolVar(&o.Overwrite, "overwrite", false, "replace a taint of the same key and effect")
	ignore(flags, printingFlags+" field-manager= validate")
}

func (o *Options) declareLabel(flags *pflag.FlagSet) {
	o.declareNodeSelector(flags)
	flags.BoolVar(&o.All, "all", false, "pick every node")
	flags.BoolVar(&o.Overwrite, "overwrite", false, "replace a label that has another value")
	ignore(flags, printingFlags+" field-manager= all-namespaces,A record")
	refuse(flags, "filename,f= kustomize,k= recursive,R field-selector= resource-version= list local")
}

func (o *Options) declareScale(flags *pflag.FlagSet) {
	flags.Int32Var(&o.Replicas, "replicas", -1, "the new `number` of replicas; required")
	o.declareFiles(flags)
	ignore(flags, printingFlags+" timeout= record")
	refuse(flags, "all selector,l= current-replicas= resource-version=")
}

func (o *Options) declareApply(flags *pflag.FlagSet) {
	o.declareFiles(flags)
	ignore(flags, printingFlags+" field-manager= validate server-side force-conflicts openapi-patch overwrite record")
	ignore(flags, "timeout= wait cascade grace-period= all")
	refuse(flags, "prune prune-allowlist= applyset= selector,l= force subresource=")
}

func (o *Options) declarePatch(flags *pflag.FlagSet) {
	flags.StringVarP(&o.Patch, "patch", "p", "", "the `patch`, as JSON or YAML")
	flags.StringVar(&o.PatchFile, "patch-file", "", "a `file` that holds the patch")
	flags.StringVar(&o.PatchType, "type", "strategic", "strategic, merge or json")
	o.declareFiles(flags)
	ignore(flags, printingFlags+" field-manager= record")
	refuse(flags, "local subresource=")
}

func (o *Options) declareDelete(flags *pflag.FlagSet) {
	flags.StringVarP(&o.Selector, "selector", "l", "", "pick the objects that match this label `selector`")
	flags.BoolVar(&o.All, "all", false, "pick every object of the kind in the namespace")
	flags.BoolVar(&o.Force, "force", false, "remove pods without waiting for their kubelet")
	flags.Int32Var(&o.GracePeriod, "grace-period", -1, gracePeriodUsage)
	flags.BoolVar(&o.Now, "now", false, "the same as --grace-period=1")
	flags.StringVar(&o.Cascade, "cascade", "background", "background, foreground, or orphan to leave a workload's pods")
	flags.Lookup("cascade").NoOptDefVal = "background"
	flags.BoolVar(&o.IgnoreNotFound, "ignore-not-found", false, "go on if an object is not there")
	o.declareFiles(flags)
	flags.BoolVar(&o.Wait, "wait", true, "wait until the objects are gone")
	flags.DurationVar(&o.DrainTimeout, "timeout", 0, "stop waiting after this long; 0 means no limit")
	ignore(flags, "output,o= interactive,i")
	refuse(flags, "all-namespaces,A field-selector= raw=")
}

// declareWait is for both kubectl wait and foredrain's own wait, which needs no flags.
func (o *Options) declareWait(flags *pflag.FlagSet) {
	o.declareFiles(flags)
	flags.StringVarP(&o.Selector, "selector", "l", "", "pick the objects that match this label `selector`")
	flags.BoolVarP(&o.AllNamespaces, "all-namespaces", "A", false, "look in every namespace")
	flags.StringArrayVar(&o.For, "for", nil, "the `condition` to wait for: condition=Ready or condition=Available")
	flags.StringVar(&o.WaitTimeout, "timeout", "", "give up after this `duration` (default 30s, with --for)")
	flags.StringVar(&o.FieldSelector, "field-selector", "", "")
	flags.Lookup("field-selector").Hidden = true
	ignore(flags, printingFlags+" all local")
}

func (o *Options) declareRollout(flags *pflag.FlagSet) {
	o.declareFiles(flags)
	flags.StringVarP(&o.Selector, "selector", "l", "", "pick the workloads that match this label `selector`")
	flags.BoolVarP(&o.Watch, "watch", "w", true, "for rollout status: wait until the rollout is done")
	flags.StringVar(&o.WaitTimeout, "timeout", "", "for rollout status: give up after this `duration`")
	ignore(flags, printingFlags+" field-manager= revision= to-revision=")
}

// declareSet is for both set image and set resources.
func (o *Options) declareSet(flags *pflag.FlagSet) {
	flags.StringVar(&o.Requests, "requests", "", "the requests to set, as a `list` such as cpu=100m,memory=256Mi")
	flags.StringVar(&o.Limits, "limits", "", "the limits to set, as a `list` such as cpu=1,memory=1Gi")
	flags.StringVarP(&o.Containers, "containers", "c", "*", "the `name` of the containers to change; * matches any")
	flags.StringVarP(&o.Selector, "selector", "l", "", "pick the objects that match this label `selector`")
	flags.BoolVar(&o.All, "all", false, "pick every object of the kind in the namespace")
	o.declareFiles(flags)
	ignore(flags, printingFlags+" field-manager= record")
	refuse(flags, "local")
}

// DefaultReboot is how long a node is taken to be away when it reboots.
const DefaultReboot = 5 * time.Minute

func (o *Options) declareReboot(flags *pflag.FlagSet) {
	o.declareNodeSelector(flags)
	flags.DurationVar(&o.Away, "for", DefaultReboot, "how long the nodes are away")
}

func (o *Options) declareAddNode(flags *pflag.FlagSet) {
	flags.StringVar(&o.Like, "like", "", "the `node` to copy")
	flags.IntVar(&o.Count, "count", 1, "how many nodes to add")
	flags.StringVar(&o.Zone, "zone", "", "put the new nodes in this `zone`")
	flags.StringVar(&o.InstanceType, "instance-type", "",
		"the new nodes' instance `type`: one that the cluster has, or one listed in --instance-types")
	flags.StringVar(&o.CPU, "cpu", "", "each new node's allocatable CPU, as an `amount` such as 8")
	flags.StringVar(&o.Memory, "memory", "", "each new node's allocatable memory, as an `amount` such as 32Gi")
	flags.StringSliceVar(&o.NodeLabels, "label", nil, "add the label `KEY=VALUE`; KEY- removes a copied one")
	flags.StringSliceVar(&o.NodeTaints, "taint", nil, "add the taint `KEY[=VALUE]:EFFECT`; KEY- removes a copied one")
}
