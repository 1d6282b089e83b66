package scheduler

// PluginName is the name of a kube-scheduler plugin, such as "NodeAffinity".
type PluginName string

const (
	pluginGates         PluginName = "SchedulingGates"
	pluginUnschedulable PluginName = "NodeUnschedulable"
	pluginTaints        PluginName = "TaintToleration"
	pluginNodeAffinity  PluginName = "NodeAffinity"
	pluginPorts         PluginName = "NodePorts"
	pluginFit           PluginName = "NodeResourcesFit"
	pluginRestrictions  PluginName = "VolumeRestrictions"
	pluginVolumeLimits  PluginName = "NodeVolumeLimits"
	pluginVolumeBinding PluginName = "VolumeBinding"
	pluginVolumeZone    PluginName = "VolumeZone"
	pluginSpread        PluginName = "PodTopologySpread"
	pluginPodAffinity   PluginName = "InterPodAffinity"
	pluginDynamic       PluginName = "DynamicResources"
	pluginPreemption    PluginName = "DefaultPreemption"
	pluginBalance       PluginName = "NodeResourcesBalancedAllocation"
	pluginImageLocality PluginName = "ImageLocality"
	pluginFeatures      PluginName = "NodeDeclaredFeatures"
)

// plugin is one of kube-scheduler's plugins.
type plugin struct {
	name PluginName
	// preFilter returns the plugin's Filter for a pod, or nil to skip it.
	preFilter func(*cycle) filter
	// static is set if the Filter depends only on the pod's tolerations and node
	// affinity, and on the node's labels and spec.
	static bool
	// preScore prepares for score, and divides the feasible nodes so that each part has one score.
	// Without it, each node is scored.
	preScore func(*cycle, *partition)
	// scoresRoom is set instead if a node's score depends only on its own resources, and on the pod's requests.
	scoresRoom bool
	// score gives each node 0 to 100, or returns false to skip the plugin.
	score  func(c *cycle, nodes []*nodeInfo, scores []int64) bool
	weight int64
}

// defaultPlugins is upstream's default profile, in its order and with its weights.
func defaultPlugins() []plugin {
	return []plugin{
		{name: pluginGates},
		{name: "PrioritySort"},
		{name: pluginUnschedulable, preFilter: preFilterNodeUnschedulable, static: true},
		{name: "NodeName"}, // a pod that names its node never reaches the scheduler
		{
			name: pluginTaints, preFilter: preFilterTaints, static: true,
			preScore: preScoreByMatch, score: scoreTaints, weight: 3,
		},
		{
			name: pluginNodeAffinity, preFilter: preFilterNodeAffinity, static: true,
			preScore: preScoreByMatch, score: scoreNodeAffinity, weight: 2,
		},
		{name: pluginPorts, preFilter: preFilterPorts},
		{name: pluginFit, preFilter: preFilterResources, scoresRoom: true, score: scoreResources, weight: 1},
		{name: pluginRestrictions, preFilter: preFilterVolumeRestrictions},
		{name: "EBSLimits"}, // this and the next two are superseded by CSI migration
		{name: "GCEPDLimits"},
		{name: "AzureDiskLimits"},
		{name: pluginVolumeLimits, preFilter: preFilterVolumeLimits},
		{
			name: pluginVolumeBinding, preFilter: preFilterVolumeBinding,
			preScore: preScoreStorageCapacity, score: scoreStorageCapacity, weight: 1,
		},
		{name: pluginVolumeZone, preFilter: preFilterVolumeZone},
		{name: pluginSpread, preFilter: preFilterSpread, preScore: preScoreSpread, score: scoreSpread, weight: 2},
		{
			name: pluginPodAffinity, preFilter: preFilterPodAffinity,
			preScore: preScorePodAffinity, score: scorePodAffinity, weight: 2,
		},
		{name: pluginDynamic, preFilter: preFilterDevices, preScore: preScoreDevices, score: scoreDevices, weight: 2},
		{name: pluginPreemption},
		{name: pluginBalance, scoresRoom: true, score: scoreBalance, weight: 1},
		{name: pluginImageLocality, preScore: preScoreImages, score: scoreImages, weight: 1},
		{name: "DefaultBinder"},
		{name: pluginFeatures, preFilter: preFilterDeclaredFeatures},
	}
}
