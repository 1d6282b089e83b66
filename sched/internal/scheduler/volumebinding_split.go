package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/volume"
)

func (f *volumeBindingFilter) split(p *partition) {
	for i := range f.delayed {
		d := &f.delayed[i]
		if hasChoiceOfStorage(*d) || volume.IsDelayBindingProvisioning(d.pvc) {
			p.separate(p.all)
		}
		for _, term := range d.class.AllowedTopologies {
			for _, r := range term.MatchLabelExpressions {
				p.splitByLabel(r.Key, r.Values)
			}
		}
	}
	for _, v := range f.bound {
		for _, term := range v.required.NodeSelectorTerms {
			for _, r := range term.MatchExpressions {
				if r.Operator == corev1.NodeSelectorOpGt || r.Operator == corev1.NodeSelectorOpLt {
					p.separate(p.all)
				} else {
					p.splitByLabel(r.Key, r.Values)
				}
			}
		}
	}
}

func (f *volumeBindingFilter) needs() (needs string, described bool) {
	for _, v := range f.bound {
		encoded, _ := v.required.Marshal() // generated code that cannot fail
		needs += string(encoded) + "\n"
	}
	return needs, len(f.delayed) == 0 && f.lostPVC == nil
}

// hasChoiceOfStorage reports whether the PVC would get a PV that exists, or a share of some nodes' capacity.
func hasChoiceOfStorage(d delayedPVC) bool { return len(d.volumes) > 0 || d.needsCapacity }

func preScoreStorageCapacity(c *cycle, p *partition) {
	if !c.rules.ScoresStorageCapacity {
		return
	}
	for _, f := range c.filters {
		binding, isBinding := f.filter.(*volumeBindingFilter)
		if isBinding && slices.ContainsFunc(binding.delayed, hasChoiceOfStorage) {
			p.separate(p.all)
		}
	}
}
