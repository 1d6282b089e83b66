package autoscaler

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/release"
	"github.com/foredrain/foredrain/sched/internal/scheduler"
)

const (
	// maxLaunchesPerPod ends the launches for a pod that, for a reason that no autoscaler sees, never takes its node.
	maxLaunchesPerPod = 5
	// overdue is the age at which an autoscaler would have found a Pending pod a node, if it could.
	overdue = 15 * time.Minute
	// startupTime is how long a new node has only its DaemonSets' pods, as it does while it is not Ready.
	startupTime = time.Second
)

// Options say how a simulation's autoscalers behave.
type Options struct {
	Rules  release.Rules
	Config *scheduler.Config
	// Find returns the cluster's autoscalers. Most simulations leave no pod Pending, and never call it.
	Find func() []Autoscaler
}

// Scaler launches nodes for the pods that a plan leaves Pending, on behalf of all of a cluster's autoscalers.
type Scaler struct {
	engine      *engine.Engine
	api         *apiserver.Server
	options     Options
	autoscalers func() []Autoscaler
	// check and run wait until the controllers have done all that is due. batch is the time between the two.
	check, run *engine.Queue[struct{}]
	batch      *engine.Timer

	// waiting holds the pods that the plan has made, and that have no node.
	waiting map[cluster.Key]bool
	// leaving holds the pods that still have a node, but are about to need another.
	leaving  map[cluster.Key]bool
	launches map[types.UID]int
	// inFlight holds, by name, the nodes that have been launched and do not take pods yet.
	inFlight map[string]*Offer
	// lastNumber is that in the name of each group's latest node.
	lastNumber map[string]int
	// groupsEdited is set once the plan has changed what the groups offer.
	groupsEdited bool
}

// Start starts the scaler. It has to start after the scheduler.
func Start(e *engine.Engine, api *apiserver.Server, options Options) *Scaler {
	s := &Scaler{
		engine:      e,
		api:         api,
		options:     options,
		autoscalers: sync.OnceValue(options.Find),
		waiting:     map[cluster.Key]bool{},
		leaving:     map[cluster.Key]bool{},
		launches:    map[types.UID]int{},
		inFlight:    map[string]*Offer{},
		lastNumber:  map[string]int{},
	}
	s.check = engine.NewQueue(e, engine.Scheduling, func(struct{}) { s.scheduleBatch() })
	s.run = engine.NewQueue(e, engine.Scheduling, func(struct{}) { s.runBatch() })
	e.WatchPods(s.podChanged)
	e.WatchAllButPods(func(event.ObjectChanged) { s.recheck() })
	e.OnFinish(s.recordRefusals)
	return s
}

func (s *Scaler) podChanged(before, after *cluster.Pod) {
	switch {
	case before == nil && after.NodeName == "" && !after.Owner.Is(cluster.KindDaemonSet):
		s.waiting[after.Key()] = true
	case before != nil && (after == nil || after.NodeName != "" || !after.Active()):
		delete(s.waiting, before.Key())
	}
	if after == nil {
		delete(s.leaving, before.Key())
	}
	s.recheck()
}

func (s *Scaler) recheck() {
	if len(s.waiting)+len(s.leaving) > 0 || s.batch != nil {
		s.check.Add(struct{}{})
	}
}

// Expect has room made for a pod that is about to lose its node.
func (s *Scaler) Expect(pod *cluster.Pod) {
	s.leaving[pod.Key()] = true
	s.recheck()
}

// GroupsEdited says that the plan has changed what the groups offer, which may help pods that were Pending before it.
func (s *Scaler) GroupsEdited() {
	s.groupsEdited = true
	for pod := range s.engine.State().PendingPods() {
		if !pod.Owner.Is(cluster.KindDaemonSet) && pod.Active() {
			s.waiting[pod.Key()] = true
		}
	}
	s.recheck()
}

// scheduleBatch runs once the scheduler has had its turn.
func (s *Scaler) scheduleBatch() {
	switch {
	case len(s.waiting)+len(s.leaving) == 0:
		s.batch.Stop()
		s.batch = nil
	case s.batch == nil && len(s.autoscalers()) > 0:
		delay := engine.Never
		for _, a := range s.autoscalers() {
			delay = min(delay, a.Delay())
		}
		s.batch = s.engine.After(delay, func() { s.run.Add(struct{}{}) })
	}
}

func (s *Scaler) runBatch() {
	s.batch = nil
	packer, _ := s.pack()
	for _, planned := range packer.Planned {
		offer := *planned.Offer
		for _, pod := range planned.Pods {
			s.launches[pod.UID]++
			if age := s.timePending(pod); age > overdue && offer.Doubt == "" && !s.groupsEdited {
				const format = "%s has been Pending for %s although such a node would take it, " +
					"so launches may be failing"
				offer.Doubt = fmt.Sprintf(format, pod.Key(), text.Age(age))
			}
		}
		s.Launch(&offer)
	}
}

// timePending returns for how long a pod had been without a node before the plan.
func (s *Scaler) timePending(pod *cluster.Pod) time.Duration {
	initial := s.engine.Initial()
	old := initial.Pods().Get(pod.Namespace, pod.Name)
	if old == nil || old.NodeName != "" || old.Created.IsZero() || initial.Origin.At.IsZero() {
		return 0
	}
	return initial.Origin.At.Sub(old.Created)
}

// pack plans nodes for every pod that needs one. That includes those that were Pending
// before the plan, since they would otherwise take the room that is made for the others.
func (s *Scaler) pack() (*Packer, []*Group) {
	state := s.engine.State()
	sandbox := scheduler.NewSandbox(state, s.options.Rules, s.options.Config)
	groups := s.groups()
	packer := NewPacker(sandbox, groups)
	for _, name := range slices.Sorted(maps.Keys(s.inFlight)) {
		offer := s.inFlight[name]
		if state.Node(name) == nil {
			offer.count(+1)
		}
		packer.addNode(helper.CloneNode(offer.Node, name, ""), offer)
	}
	var own, others []*cluster.Pod
	for pod := range state.PendingPods() {
		switch {
		case !s.needsNode(sandbox, pod):
		case s.waiting[pod.Key()]:
			own = append(own, pod)
		default:
			others = append(others, pod)
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(s.leaving), cluster.Key.Compare) {
		// A terminating pod has been replaced already, unless its replacement has to wait for it.
		pod := s.engine.Pod(key)
		if (pod.Active() || helper.HasStableName(pod)) && s.launches[pod.UID] < maxLaunchesPerPod {
			own = append(own, packer.TakeOff(pod))
		}
	}
	s.placeAll(packer, own, others)
	return packer, groups
}

// placeAll gives the pods that were Pending before the plan a place only on nodes that the plan's own would share.
func (s *Scaler) placeAll(packer *Packer, own, others []*cluster.Pod) {
	slices.SortFunc(own, LargestFirst)
	for _, pod := range own {
		if s.engine.Err() == nil {
			packer.Place(pod)
		}
	}
	var rivals []*cluster.Pod
	for _, pod := range others {
		suits := func(node *PlannedNode) bool { return len(packer.suitable([]*Offer{node.Offer}, pod)) > 0 }
		if slices.ContainsFunc(packer.Planned, suits) {
			rivals = append(rivals, pod)
		}
	}
	slices.SortFunc(rivals, LargestFirst)
	for _, pod := range rivals {
		if s.engine.Err() == nil {
			packer.Place(pod)
		}
	}
}

func (s *Scaler) needsNode(sandbox *scheduler.Sandbox, pod *cluster.Pod) bool {
	unschedulable := pod.Active() && pod.NominatedNode == "" && !sandbox.Gated(pod) && sandbox.Unmodelled(pod) == ""
	unschedulable = unschedulable && sandbox.AwaitedClaim(pod) == ""
	return unschedulable && !pod.Owner.Is(cluster.KindDaemonSet) && s.launches[pod.UID] < maxLaunchesPerPod
}

// groups returns every autoscaler's groups, without what they cannot launch at present.
func (s *Scaler) groups() []*Group {
	state := s.engine.State()
	outages := zoneOutages(state)
	var groups []*Group
	for _, a := range s.autoscalers() {
		running := a.Running(state)
		for _, shared := range a.Groups(state) {
			group := *shared
			if !running {
				group.Unavailable = "cannot grow while " + a.Name() + " has no Ready pod"
			}
			if len(outages) > 0 {
				group.Offers = func(pod *cluster.Pod) []*Offer { return outages.apply(shared.Offers(pod)) }
				group.Requirements = nil
				group.everyZone = shared.Offers
			}
			groups = append(groups, &group)
		}
	}
	return groups
}

// Launch has a node join after the time that its group takes.
func (s *Scaler) Launch(offer *Offer) {
	name := s.nextName(offer.Group)
	s.inFlight[name] = offer
	span := offer.Group.JoinTime
	booting := engine.Span{Likely: max(0, span.Likely-startupTime), AtMost: max(0, span.AtMost-startupTime)}
	s.engine.AfterSpan(booting, func() { s.join(name, offer) })
}

func (s *Scaler) nextName(group *Group) string {
	for {
		s.lastNumber[group.Name]++
		name := fmt.Sprintf("%s-new-%d", group.Name, s.lastNumber[group.Name])
		if s.engine.Node(name) == nil && s.engine.Initial().Node(name) == nil {
			return name
		}
	}
}

// join registers a node as cordoned at first, so that its DaemonSets' pods get their room before any others.
func (s *Scaler) join(name string, offer *Offer) {
	if !offer.Group.Autoscaler.Running(s.engine.State()) || s.engine.Node(name) != nil {
		delete(s.inFlight, name)
		s.recheck()
		return
	}
	node := helper.CloneNode(offer.Node, name, "")
	node.Finalizers = offer.Node.Finalizers
	node.Spec.Unschedulable = true
	s.engine.Record(offer.provisioned(node))
	if offer.SizeGuessed {
		s.engine.Record(event.SizeGuessed{InstanceType: node.Labels[corev1.LabelInstanceTypeStable]})
	}
	s.api.RegisterNode(node, offer.Like)
	s.engine.After(startupTime, func() {
		delete(s.inFlight, name)
		if current := s.engine.Node(name); current != nil {
			s.engine.UpdateNode(current, func(n *corev1.Node) { n.Spec.Unschedulable = false })
		}
	})
}

// Refusals says, for each pod that the plan has left Pending, why no node is added for it.
func (s *Scaler) Refusals() (refusals []event.ScaleUpRefused) {
	if s.engine.Outage().Scheduler || len(s.waiting) == 0 || len(s.autoscalers()) == 0 {
		return nil
	}
	groups := s.groups()
	sandbox := scheduler.NewSandbox(s.engine.State(), s.options.Rules, s.options.Config)
	packer := NewPacker(sandbox, groups)
	unreadable := slices.IndexFunc(groups, func(g *Group) bool { return g.Unreadable })
	bySort := map[podSort]event.ScaleUpRefused{}
	for _, key := range slices.SortedFunc(maps.Keys(s.waiting), cluster.Key.Compare) {
		pod := s.engine.Pod(key)
		if len(groups) == 0 || !s.needsNode(sandbox, pod) || s.engine.Err() != nil {
			continue
		}
		refusal, known := bySort[sortOf(pod)]
		if !known {
			refusal = packer.WhyNot(pod, groups)
			bySort[sortOf(pod)] = refusal
		}
		refusal.Pod = pod
		if unreadable >= 0 {
			refusal.Unknown = groups[unreadable].Title + " " + groups[unreadable].Unavailable
		}
		refusals = append(refusals, refusal)
	}
	return refusals
}

func (s *Scaler) recordRefusals() {
	for _, refusal := range s.Refusals() {
		if refusal.Unknown != "" {
			s.engine.Record(event.SchedulingUnknown{Pod: refusal.Pod, Reason: refusal.Unknown})
		} else {
			s.engine.Record(refusal)
		}
	}
}
