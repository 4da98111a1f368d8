package schedule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// nodeRule is what a pod or a volume asks of a node's labels and taints.
type nodeRule struct {
	id          int
	required    nodeaffinity.RequiredNodeAffinity
	preferred   *nodeaffinity.PreferredSchedulingTerms
	tolerations []corev1.Toleration
	// text words what is required, and requiredKeys lists the labels that it names.
	text            string
	requiredKeys    []string
	keys            []string
	toleratesCordon bool
	// ranks is set once it has given some host a preference or a soft taint.
	ranks bool

	classes *partition
	byClass []suitability
}

// suitability is what a rule says of a host.
type suitability struct {
	known, selected bool
	// taint is the place of the first one that is not tolerated, counted from one.
	taint      int16
	softTaints int16
	preference int16
}

func (c *Catalogue) ruleOf(spec *state.PodSpec) *nodeRule {
	if c.rulesBySpec[spec] == nil {
		var affinity *corev1.NodeAffinity
		if spec.Affinity != nil {
			affinity = spec.Affinity.NodeAffinity
		}
		c.rulesBySpec[spec] = c.rule(spec.NodeSelector, affinity, spec.Tolerations)
	}
	return c.rulesBySpec[spec]
}

func (c *Catalogue) rule(selector state.Labels, affinity *corev1.NodeAffinity, tolerations []corev1.Toleration) *nodeRule {
	key := string(selector) + "\n"
	if affinity != nil {
		encoded, _ := affinity.Marshal() // It has no field that can fail.
		key += "affinity " + string(encoded)
	}
	for _, t := range tolerations {
		key += "\n" + t.Key + " " + string(t.Operator) + " " + t.Value + " " + string(t.Effect)
	}
	if c.rules[key] == nil {
		c.rules[key] = c.newRule(selector, affinity, tolerations)
	}
	return c.rules[key]
}

func (c *Catalogue) newRule(selector state.Labels, affinity *corev1.NodeAffinity, tolerations []corev1.Toleration) *nodeRule {
	labels := maps.Collect(selector.All())
	r := &nodeRule{id: len(c.rules), required: nodeaffinity.NewRequiredNodeAffinity(labels, &corev1.Affinity{NodeAffinity: affinity}), tolerations: tolerations}
	r.toleratesCordon = r.tolerates(state.Taint{Key: state.TaintUnschedulable, Effect: state.NoSchedule})
	var required, preferred []corev1.NodeSelectorTerm
	if affinity != nil {
		if terms := affinity.RequiredDuringSchedulingIgnoredDuringExecution; terms != nil {
			required = terms.NodeSelectorTerms
		}
		// Invalid preferences give nil, and so count for nothing.
		r.preferred, _ = nodeaffinity.NewPreferredSchedulingTerms(affinity.PreferredDuringSchedulingIgnoredDuringExecution)
		for _, weighted := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
			preferred = append(preferred, weighted.Preference)
		}
	}
	r.text = describeSelection(selector, required)
	r.requiredKeys = labelKeys(labels, required)
	all := slices.Concat(required, preferred)
	r.keys = labelKeys(labels, all)
	byName := slices.ContainsFunc(all, func(t corev1.NodeSelectorTerm) bool { return len(t.MatchFields) > 0 })
	r.classes = c.lookalikes(r.keys, byName)
	return r
}

func labelKeys(selector map[string]string, terms []corev1.NodeSelectorTerm) []string {
	keys := slices.Collect(maps.Keys(selector))
	for _, t := range terms {
		for _, requirement := range t.MatchExpressions {
			keys = append(keys, requirement.Key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// describeSelection writes a selection much as kubectl's --selector does.
func describeSelection(selector state.Labels, terms []corev1.NodeSelectorTerm) string {
	var all, alternatives []string
	for key, value := range selector.All() {
		all = append(all, key+"="+value)
	}
	for _, t := range terms {
		var requirements []string
		for _, r := range slices.Concat(t.MatchExpressions, t.MatchFields) {
			requirements = append(requirements, describeRequirement(r))
		}
		alternatives = append(alternatives, cmp.Or(strings.Join(requirements, ", "), "an empty term"))
	}
	if alternatives != nil {
		all = append(all, strings.Join(alternatives, " or "))
	}
	return cmp.Or(strings.Join(all, ", "), "an empty term")
}

func describeRequirement(r corev1.NodeSelectorRequirement) string {
	switch {
	case r.Operator == corev1.NodeSelectorOpExists:
		return r.Key
	case r.Operator == corev1.NodeSelectorOpDoesNotExist:
		return "!" + r.Key
	case r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1:
		return r.Key + "=" + r.Values[0]
	default:
		return fmt.Sprintf("%s %s (%s)", r.Key, strings.ToLower(string(r.Operator)), strings.Join(r.Values, ","))
	}
}

func (r *nodeRule) tolerates(taint state.Taint) bool {
	nodeTaint := corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: corev1.TaintEffect(taint.Effect)}
	// A pod has Lt or Gt only where the API server allows them.
	const comparisons = true
	return corev1helpers.TolerationsTolerateTaint(klog.Logger{}, r.tolerations, &nodeTaint, comparisons)
}

func (r *nodeRule) on(host hostID) suitability {
	class := r.classes.of(host)
	if class < len(r.byClass) && r.byClass[class].known {
		return r.byClass[class]
	}
	r.byClass = reaching(r.byClass, class)
	judged := r.judge(r.classes.examples[class])
	r.byClass[class] = judged
	r.ranks = r.ranks || judged.preference > 0 || judged.softTaints > 0
	return judged
}

func (r *nodeRule) barredByCordon(n *Node) bool { return n.cordoned && !r.toleratesCordon }

func (r *nodeRule) suits(host hostID) bool {
	judged := r.on(host)
	return judged.selected && judged.taint == 0
}

func (r *nodeRule) judge(h *Host) suitability {
	node := &corev1.Node{}
	node.Name = h.Name
	node.Labels = map[string]string{}
	for _, key := range r.keys {
		if value, set := h.Labels.Lookup(key); set {
			node.Labels[key] = value
		}
	}
	s := suitability{known: true}
	s.selected, _ = r.required.Match(node) // The scheduler too takes an invalid term as not met.
	if r.preferred != nil {
		s.preference = int16(r.preferred.Score(node)) //nolint:gosec // Each term weighs 100 at most.
	}
	place := int16(0)
	for _, taint := range h.Taints {
		place++
		switch {
		case r.tolerates(taint):
		case taint.Effect == state.PreferNoSchedule:
			s.softTaints++
		case s.taint == 0:
			s.taint = place
		}
	}
	return s
}
