package sim

import (
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/admission"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/schedule"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// comeback is when a pod's owner replaces it.
type comeback int8

const (
	never comeback = iota
	// atOnce is as soon as it is terminating, as ReplicaSets and Jobs do.
	atOnce
	// afterItIsGone is what StatefulSets do, and what an unknown controller is taken to do.
	afterItIsGone
	// withItsNode is for DaemonSets' pods and static ones, which no drain evicts.
	withItsNode
)

// podClass is what pods of one shape do in the simulation. It is small, since a large cluster's play mostly waits for memory.
type podClass struct {
	source *state.PodShape
	// shape is nil for a pod whose spec is not known. It then stays where it is.
	shape    *schedule.Shape
	workload *workload
	// budget is nil without one, and with several: that is reported as it is.
	budget *budget
	// next is the class of its replacement.
	next *podClass
	*prerequisites
	// These are the ids of the workload and the budget, which lead to their states.
	workloadID, budgetID int32
	graceSeconds         int32
	comeback             comeback
}

// prerequisites is what such a pod rests on, or others rest on it for, besides a node.
type prerequisites struct {
	draws           []draw
	needs, provides []*Service
	// unpullable is nil unless a node without one of its images cannot get it.
	unpullable *model.Unpullable
	// refusals are why such a pod is not admitted, whatever the quotas have left.
	refusals []admission.Refusal
}

func (c *podClass) grace() time.Duration { return time.Duration(c.graceSeconds) * time.Second }

// Unmodelled reports whether something else than the default scheduler's filters decides where such a pod runs.
func Unmodelled(pod *state.PodShape) bool {
	return pod.Spec != nil && (pod.Spec.Scheduler != "" || pod.Spec.DynamicResources)
}

// Evicted reports whether a drain evicts such a pod. The others come and go with their node.
func Evicted(pod *state.PodShape) bool { return comebackOf(pod) != withItsNode }

func comebackOf(pod *state.PodShape) comeback {
	switch owner := pod.Owner; {
	case pod.Mirror, owner.Kind == state.KindDaemonSet && owner.Group == "apps":
		return withItsNode
	case owner.Kind == "":
		return never
	case owner.Kind == state.KindReplicaSet, owner.Kind == "ReplicationController", owner.Kind == state.KindJob:
		return atOnce
	default:
		return afterItIsGone
	}
}

// classifier sorts an input's pods into classes, and gives it their workloads, budgets and meters.
type classifier struct {
	*Input
	byGroup        map[*model.PodGroup]*podClass
	workloadsByRef map[state.Ref]*workload
	budgetsByRef   map[state.Ref]*budget
	metersByKey    map[meterKey]*meter
	// none is shared by the classes that have no prerequisites.
	none *prerequisites
}

func newClassifier(in *Input) *classifier {
	return &classifier{
		Input: in, byGroup: map[*model.PodGroup]*podClass{}, workloadsByRef: map[state.Ref]*workload{},
		budgetsByRef: map[state.Ref]*budget{}, metersByKey: map[meterKey]*meter{}, none: &prerequisites{},
	}
}

func (c *classifier) classOf(member Member) *podClass {
	g := member.Group
	if known := c.byGroup[g]; known != nil {
		return known
	}
	own := prerequisites{needs: c.Services.Needed[g], provides: c.Services.Provided[g], unpullable: c.unpullable(g, g.PodShape)}
	class := c.newClass(g.PodShape, c.workloadOf(member), c.budgetOf(g), own)
	if job := class.workload.job; job != nil && job.WaitsForFailure {
		class.comeback = afterItIsGone
	}
	// A Deployment's ReplicaSets go on without it.
	if class.workload.deleting && class.workload.Kind == g.Owner.Kind && class.comeback != withItsNode {
		class.comeback = never
	}
	if replacement, refusals := c.Replacement(g); replacement != g.PodShape || refusals != nil {
		own.refusals, own.unpullable = refusals, c.unpullable(g, replacement)
		class.next = c.newClass(replacement, class.workload, class.budget, own)
		class.next.comeback = class.comeback
	}
	c.classes = append(c.classes, class)
	// A pod without an owner is a workload of its own.
	if g.Top != nil {
		c.byGroup[g] = class
	}
	return class
}

// newClass adds the pod's draws to its prerequisites. Its replacements are like itself.
func (c *classifier) newClass(pod *state.PodShape, w *workload, b *budget, own prerequisites) *podClass {
	class := &podClass{source: pod, workload: w, workloadID: w.id, budget: b, prerequisites: c.none, comeback: comebackOf(pod)}
	class.next = class
	class.graceSeconds = small(int(seconds(pod.GraceSeconds) / time.Second))
	if b != nil {
		class.budgetID = b.id
	}
	own.draws = c.drawsOf(pod)
	if len(own.draws)+len(own.needs)+len(own.provides) > 0 || own.unpullable != nil || own.refusals != nil {
		class.prerequisites = new(own)
	}
	return class
}

func (c *classifier) workloadOf(member Member) *workload {
	ref := member.Group.Subject(member.Pod)
	if c.workloadsByRef[ref] == nil {
		c.workloadsByRef[ref] = newWorkload(nextID(c.workloads), member)
		c.workloads = append(c.workloads, c.workloadsByRef[ref])
	}
	return c.workloadsByRef[ref]
}

func nextID[T any](all []T) int32 { return small(len(all)) }

func (c *classifier) budgetOf(g *model.PodGroup) *budget {
	if len(g.Budgets) != 1 {
		return nil
	}
	ref := g.Budgets[0].Ref()
	if c.budgetsByRef[ref] == nil {
		c.budgetsByRef[ref] = newBudget(nextID(c.budgets), c.Model, c.Model.Budget(ref))
		c.budgets = append(c.budgets, c.budgetsByRef[ref])
	}
	return c.budgetsByRef[ref]
}

// compileShapes is for when all classes are known, since each shape's selectors are matched against the others.
func (c *classifier) compileShapes() *schedule.Catalogue {
	sources := make([]*state.PodShape, 0, 2*len(c.classes))
	for _, class := range c.classes {
		sources = append(sources, class.source, class.next.source)
	}
	catalogue := schedule.NewCatalogue(c.Setting, sources)
	for _, class := range c.classes {
		class.shape = catalogue.Shape(class.source)
		class.next.shape = catalogue.Shape(class.next.source)
		if c.getsNewClaims(class) {
			class.next = class.next.withNewVolumes()
		}
	}
	return catalogue
}

// getsNewClaims holds when a claim goes with the pod, and its StatefulSet makes another.
func (c *classifier) getsNewClaims(class *podClass) bool {
	deleting := func(m schedule.Mount) bool { return m.Claim.Deleting }
	return class.shape != nil && class.comeback == afterItIsGone && slices.ContainsFunc(c.Setting.Mounts(class.source), deleting)
}

func (c *podClass) withNewVolumes() *podClass {
	other := *c
	other.shape, other.next = c.shape.WithoutVolumes(), &other
	return &other
}

// oneMore is the class of an added replica. A StatefulSet's gets volumes of its own.
func (c *podClass) oneMore() *podClass {
	if c.workload.Kind == state.KindStatefulSet && c.shape != nil {
		return c.next.withNewVolumes()
	}
	return c.next
}
