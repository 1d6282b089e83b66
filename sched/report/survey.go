package report

// Survey is what draining, or losing, each node or group of nodes would do,
// each from today's state.
type Survey struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Verdict is the worst of the results, or unsafe if the peak does not fit.
	Verdict Verdict `json:"verdict"`
	Source  Source  `json:"source"`
	Judge   Judge   `json:"judge"`
	// By is the label whose values are the targets; without it they are nodes.
	By string `json:"by,omitempty"`
	// Results are sorted by target.
	Results []SurveyResult `json:"results"`
	// Causes groups the reasons for the verdicts, the worst and most widespread first.
	Causes []SurveyCause `json:"causes"`
	// Ignored are the findings of any target that were accepted, and so do not count.
	Ignored []Finding `json:"ignored,omitempty"`
	// Unlabelled lists the nodes that lack the label By.
	Unlabelled  []string `json:"unlabelled,omitempty"`
	Assumptions []string `json:"assumptions"`
}

// SurveyResult is the verdict on one target.
type SurveyResult struct {
	// Target is a bare node name or label value.
	Target  string  `json:"target"`
	Verdict Verdict `json:"verdict"`
	// Step is the one that was simulated; simulating it alone gives the same verdict for it.
	Step  string   `json:"step"`
	Nodes []string `json:"nodes"`
	// Seconds is how long the step likely takes, and AtMostSeconds how long if every pod is as slow as it may be.
	Seconds       int `json:"seconds"`
	AtMostSeconds int `json:"atMostSeconds"`
	// Impact lists the workloads that lose a pod, the worst hit first.
	Impact []Impact `json:"impact"`
	// Leaving counts the pods that leave their node.
	Leaving int `json:"leaving"`
	// Reason is the worst finding, unless the verdict is safe.
	Reason string `json:"reason,omitempty"`
	// WithFlags is set where kubectl would refuse the drain: what it does with the missing flags.
	WithFlags *FlaggedResult `json:"withFlags,omitempty"`
}

// FlaggedResult is the verdict on a refused drain, once it has the flags that kubectl asks for.
type FlaggedResult struct {
	Flags []string `json:"flags"`
	// Step is the drain with those flags. The other fields are as in a SurveyResult.
	Step    string  `json:"step"`
	Verdict Verdict `json:"verdict"`
	Leaving int     `json:"leaving"`
	Reason  string  `json:"reason,omitempty"`
}

// SurveyCause is one reason that the verdicts of several targets share.
type SurveyCause struct {
	Level   Level  `json:"level"`
	Code    Code   `json:"code"`
	Subject string `json:"subject,omitempty"`
	// Summary reads like "PDB db/pg blocks 14 nodes".
	Summary string `json:"summary"`
	// Targets is empty if the peak does not fit even with every node. The results then leave that out.
	Targets []string `json:"targets"`
}
