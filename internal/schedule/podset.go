package schedule

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// podSet is the pods that some selectors all match.
type podSet struct {
	// counter holds only until the counters are merged.
	counter podCounter
	shapes  []*Shape
}

// podSelector is a label selector with the namespaces that it looks in.
type podSelector struct {
	pods       labels.Selector
	namespaces []string
	// byLabels is nil unless it has a namespaceSelector.
	byLabels labels.Selector
}

type label struct{ key, value string }

// compile takes an invalid selector to match nothing.
func compile(selector *metav1.LabelSelector) labels.Selector {
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return compiled
}

func selectorOfTerm(t corev1.PodAffinityTerm, ownNamespace string) podSelector {
	s := podSelector{pods: compile(t.LabelSelector), namespaces: t.Namespaces}
	switch {
	case t.NamespaceSelector != nil:
		s.byLabels = compile(t.NamespaceSelector)
	case len(t.Namespaces) == 0:
		s.namespaces = []string{ownNamespace}
	}
	return s
}

func (s podSelector) key() string {
	text := func(selector labels.Selector) string {
		if selector == nil || labels.MatchesNothing(selector) {
			return "-"
		}
		return selector.String()
	}
	return text(s.pods) + "|" + strings.Join(s.namespaces, ",") + "|" + text(s.byLabels) + "\n"
}

func (c *Catalogue) matches(s podSelector, pod *state.PodShape) bool {
	inNamespace := slices.Contains(s.namespaces, pod.Namespace)
	if !inNamespace && s.byLabels != nil {
		inNamespace = s.byLabels.Matches(c.namespaceLabels(pod.Namespace))
	}
	return inNamespace && s.pods.Matches(pod.Labels)
}

func (c *Catalogue) namespaceLabels(name string) state.Labels {
	if own, known := c.setting.namespaces[name]; known {
		return own
	}
	return state.NewLabels(map[string]string{corev1.LabelMetadataName: name})
}

func (c *Catalogue) matchesAll(selectors []podSelector, pod *state.PodShape) bool {
	return !slices.ContainsFunc(selectors, func(s podSelector) bool { return !c.matches(s, pod) })
}

func (c *Catalogue) podSet(selectors ...podSelector) *podSet {
	var key string
	for _, s := range selectors {
		key += s.key()
	}
	if known := c.podSets[key]; known != nil {
		return known
	}
	set := &podSet{counter: c.newCounter()}
	for _, shape := range c.candidates(selectors[0].pods) {
		if c.matchesAll(selectors, shape.source) {
			set.shapes = append(set.shapes, shape)
			shape.counted = append(shape.counted, set.counter)
		}
	}
	c.podSets[key] = set
	return set
}

// candidates lists the shapes that have the rarest label which the selector requires.
func (c *Catalogue) candidates(selector labels.Selector) []*Shape {
	requirements, selects := selector.Requirements()
	if !selects {
		return nil
	}
	c.indexLabels()
	var fewest []*Shape
	anchored := false
	for _, r := range requirements {
		if r.Operator() != selection.In && r.Operator() != selection.Equals {
			continue
		}
		var having []*Shape
		for value := range r.Values() {
			more := c.labelled[label{r.Key(), value}]
			if having == nil {
				having = slices.Clip(more)
			} else {
				having = append(having, more...)
			}
		}
		if !anchored || len(having) < len(fewest) {
			fewest, anchored = having, true
		}
	}
	if !anchored {
		return slices.Collect(maps.Values(c.shapes))
	}
	return fewest
}

func (c *Catalogue) indexLabels() {
	if c.labelled != nil {
		return
	}
	c.labelled = map[label][]*Shape{}
	for source, shape := range c.shapes {
		for key, value := range source.Labels.All() {
			c.labelled[label{key, value}] = append(c.labelled[label{key, value}], shape)
		}
	}
}
